import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/clients/**'],
    globalSetup: 'test/support/temporary-root.ts',
    // Worker threads are outside Vitest's module loader, so they need their own to run the TypeScript source.
    execArgv: ['--import', new URL('./test/support/register-typescript.mjs', import.meta.url).href],
    expect: { poll: { timeout: 20_000 } },
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
