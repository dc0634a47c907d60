const reactions = new WeakMap<AbortSignal, Set<() => void>>();

/** A signal gets one listener however many calls share it, because Node warns of a leak at the eleventh. */
export function whenAborted(signal: AbortSignal, react: () => void): () => void {
  const all = reactions.get(signal) ?? new Set();
  if (!reactions.has(signal)) {
    reactions.set(signal, all);
    signal.addEventListener("abort", () => {
      for (const each of all) each();
    });
  }
  all.add(react);
  return () => all.delete(react);
}

export function unlessAborted(work: Promise<void>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const unwatch = signal && whenAborted(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(unwatch);
    signal?.throwIfAborted();
  });
}
