// Ways to share a loop among the team.
#pragma once

constexpr int lesser(int a, int b) { return a < b ? a : b; }
constexpr int divide_up(int a, int b) { return (a + b - 1) / b; }
constexpr int round_up(int a, int b) { return divide_up(a, b) * b; }

struct Range {
  int begin, end;
  int size() const { return end - begin; }
};

// Part `index` of `parts` nearly equal parts of 0..total, cut at multiples of `unit`.
inline Range share_of(int total, int unit, int parts, int index) {
  const long long units = divide_up(total, unit);
  return {lesser(total, int(units * index / parts) * unit), lesser(total, int(units * (index + 1) / parts) * unit)};
}

// Calls body(index, scratch) for each index below `count`.
template <class Body>
void in_parallel(Team* team, int count, const Body& body) {
  const Task task = [](const void* closure, int index, Scratch& scratch) {
    (*static_cast<const Body*>(closure))(index, scratch);
  };
  team_run(team, count, task, &body);
}

// Fewer elements than this are not worth another thread's attention.
constexpr int ELEMENTS_PER_TASK = 8192;
constexpr int MOST_TASKS = 64;

// This depends on the shape alone, so that sums are grouped alike for any number of threads.
inline int task_count(int rows, int width) {
  return lesser(MOST_TASKS, divide_up(rows, divide_up(ELEMENTS_PER_TASK, width)));
}

// Calls body(row) for each row.
template <class Body>
void for_each_row(Team* team, int rows, int width, const Body& body) {
  const int tasks = task_count(rows, width);
  in_parallel(team, tasks, [&](int index, Scratch&) {
    const Range range = share_of(rows, 1, tasks, index);
    for (int row = range.begin; row < range.end; row++) body(row);
  });
}

// Calls body(index, range) for task_count(length, 1) ranges that cover a long vector.
template <class Body>
void for_each_stretch(Team* team, int length, const Body& body) {
  const int tasks = task_count(length, 1);
  in_parallel(team, tasks, [&](int index, Scratch&) { body(index, share_of(length, 16, tasks, index)); });
}

// Calls body(row, sums) for each row, to add `width` numbers to `sums`. Returns the totals over all rows.
template <class Body>
const float* sum_over_rows(Team* team, int rows, int width, const Body& body) {
  const int stride = round_up(width, 16), tasks = lesser(task_count(rows, width), WORK_FLOATS / stride);
  const Matrix sums{team_scratch(team).work, tasks, width, stride};
  in_parallel(team, tasks, [&](int index, Scratch&) {
    across(width, [&](auto at) { at.store(sums[index], Floats{}); });
    const Range range = share_of(rows, 1, tasks, index);
    for (int row = range.begin; row < range.end; row++) body(row, sums[index]);
  });
  for (int index = 1; index < tasks; index++) across(width, [&](auto at) { at.add_to(sums[0], at.load(sums[index])); });
  return sums[0];
}
