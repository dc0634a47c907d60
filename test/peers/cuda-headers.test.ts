import { spawnSync } from "node:child_process";
import { join } from "node:path";
import koffi from "koffi";
import { expect, it, type TestContext } from "vitest";
import {
  CONSTANTS,
  CUBLASLT_FUNCTIONS,
  DRIVER_FUNCTIONS,
  HEURISTIC_RESULT_BYTES,
  NCCL_FUNCTIONS,
  NVRTC_FUNCTIONS,
} from "../../src/backends/cuda/api.ts";
import { LIBRARY_FILES } from "../../src/backends/cuda/locate.ts";
import { needCompiler, nvidiaFolder } from "../support/cuda.ts";

const PRELUDE = `
#include <cublasLt.h>
#include <cuda.h>
#include <nccl.h>
#include <nvrtc.h>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
using namespace std;

#define QUOTED(name) #name
#define EXPANDED(name) string_view(QUOTED(name))

template <class Function> struct Signature;
template <class R, class... P> struct Signature<R(P...)> {
  using Result = R;
  static constexpr size_t count = sizeof...(P);
  template <size_t i> using Parameter = tuple_element_t<i, tuple<P..., void>>;
};

template <class T> constexpr bool is_integer(size_t bytes) {
  if constexpr (is_integral_v<T> || is_enum_v<T>) return sizeof(T) == bytes;
  return false;
}
template <class T> constexpr bool is_address() { return is_pointer_v<T> || is_integer<T>(sizeof(void*)); }
template <class T> constexpr bool points_to(size_t bytes) {
  using Target = remove_pointer_t<T>;
  if constexpr (is_void_v<Target>) return is_pointer_v<T>;
  else return is_pointer_v<T> && sizeof(Target) == bytes;
}
template <class T> constexpr bool is_written() { return !is_const_v<remove_pointer_t<T>>; }
`;

/** What NVIDIA's type T must be like, for koffi to pass it rightly as `parameter`. */
function conditionOn(T: string, parameter: string): string {
  const written = /^_(Out|Inout)_/.test(parameter);
  const type = parameter.replace(/^_\w+_ /, "").replace(/ \w+$/, "");
  if (type === "ncclUniqueId") return `is_same_v<${T}, ncclUniqueId> && sizeof(ncclUniqueId) == NCCL_UNIQUE_ID_BYTES`;
  if (type === "uintptr_t") return `is_address<${T}>()`;
  if (!type.endsWith("*")) return `is_integer<${T}>(${koffi.sizeof(type)})`;
  if (type.endsWith("void*")) return `is_pointer_v<${T}>`;
  // Without the mark, koffi does not copy a result back.
  return `points_to<${T}>(${koffi.sizeof(type.slice(0, -1))}) && is_written<${T}>() == ${written}`;
}

type Claim = [condition: string, subject: string];

function claimsOn([name, list]: [string, string]): Claim[] {
  const signature = `Signature<decltype(${name})>`;
  const parameters = list.split(", ");
  return [
    // The headers rename a function whose interface has changed, and the old symbol keeps the old interface.
    [`EXPANDED(${name}) == "${name}"`, `${name}: symbol`],
    [`is_integer<${signature}::Result>(sizeof(int))`, `${name}: result`],
    [`${signature}::count == ${parameters.length}`, `${name}: count`],
    ...parameters.map((each, i): Claim => [conditionOn(`${signature}::Parameter<${i}>`, each), `${name}: ${each}`]),
  ];
}

/** The subjects of the claims that NVIDIA's headers refute, and any other error of the compiler's. */
function refuted(context: TestContext, claims: readonly Claim[]): string[] {
  needCompiler(context);
  const options = [
    "-std=c++17",
    "-fsyntax-only",
    ...["include", "../nccl/include"].flatMap((path) => ["-isystem", join(nvidiaFolder(context), path)]),
    "-x",
    "c++",
    "-",
  ];
  const input = PRELUDE + claims.map(([condition, subject]) => `static_assert(${condition}, "${subject}");`).join("\n");
  const { status, stderr } = spawnSync("g++", options, {
    input,
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C" },
  });
  const errors = [...stderr.matchAll(/error: (?:static assertion failed: )?(.*)/g)].map(([, subject]) => subject);
  expect(status === 0, stderr).toBe(errors.length === 0);
  return errors;
}

it("the constants and the heuristic's result are as NVIDIA's headers have them", (context) => {
  const claims: Claim[] = [
    ...Object.entries(CONSTANTS).map(([name, value]): Claim => [`${name} == ${value}`, name]),
    [`sizeof(cublasLtMatmulHeuristicResult_t) == ${HEURISTIC_RESULT_BYTES}`, "the result's size"],
    ["alignof(cublasLtMatmulHeuristicResult_t) <= 8", "the result's alignment"],
    ["offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0", "the algorithm's place"],
  ];
  expect(refuted(context, claims)).toEqual([]);
});

it("every function is declared as NVIDIA's headers have it", (context) => {
  const functions = Object.entries({
    ...DRIVER_FUNCTIONS,
    ...NVRTC_FUNCTIONS,
    ...CUBLASLT_FUNCTIONS,
    ...NCCL_FUNCTIONS,
  });
  expect(refuted(context, functions.flatMap(claimsOn))).toEqual([]);
});

it("a wrong declaration is noticed", (context) => {
  const wrong = {
    cuMemFree: "uintptr_t address",
    cuMemAlloc_v2: "_Out_ int* address, int bytes",
    cuDeviceGet: "int* device, uintptr_t ordinal",
    cuEventRecord: "uintptr_t event",
  };
  expect(refuted(context, Object.entries(wrong).flatMap(claimsOn))).toEqual([
    "cuMemFree: symbol",
    "cuMemAlloc_v2: _Out_ int* address",
    "cuMemAlloc_v2: int bytes",
    "cuDeviceGet: int* device",
    "cuDeviceGet: uintptr_t ordinal",
    "cuEventRecord: count",
  ]);
});

it.for([
  { library: "nvrtc", functions: { ...NVRTC_FUNCTIONS, nvrtcGetErrorString: "int" } },
  { library: "cublasLt", functions: { ...CUBLASLT_FUNCTIONS, cublasLtGetStatusString: "int" } },
] as const)("the real $library has every function that is used", ({ library, functions }, context) => {
  const loaded = koffi.load(join(nvidiaFolder(context), "lib", LIBRARY_FILES[library](13)));
  for (const [name, parameters] of Object.entries(functions)) {
    expect(() => loaded.func(`int ${name}(${parameters})`), name).not.toThrow();
  }
});
