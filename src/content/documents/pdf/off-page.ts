const FAR = 1e9;

/**
 * Runs `work` with pages that have no edges. PDF.js drops text that lies off the page, where other readers still find it,
 * and has no option against that. Its parser clones each page's bounds to us, so they are widened as they pass.
 */
export async function withOffPageText<Result>(work: () => Promise<Result>): Promise<Result> {
  const clone = structuredClone;
  globalThis.structuredClone = (message, options) => {
    const bounds = (message as { data?: { view?: unknown } } | undefined)?.data?.view;
    if (Array.isArray(bounds)) bounds.splice(0, 4, -FAR, -FAR, FAR, FAR);
    return clone(message, options);
  };
  try {
    return await work();
  } finally {
    globalThis.structuredClone = clone;
  }
}
