type Cleanup = () => unknown;

export type OnClose = (cleanup: Cleanup) => void;

/** Starts something in steps that each register their undoing. They are undone, last first, on `close` or on failure. */
export async function startInSteps<Started extends object>(
  start: (onClose: OnClose) => Promise<Started>,
): Promise<Started & { close(): Promise<void> }> {
  const cleanups: Cleanup[] = [];
  async function close(): Promise<void> {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  }
  try {
    return { ...(await start((cleanup) => cleanups.push(cleanup))), close };
  } catch (error) {
    await close();
    throw error;
  }
}
