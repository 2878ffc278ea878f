import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/clients/*.test.ts'],
    globalSetup: 'test/support/temporary-root.ts',
    // Each file builds the gateway.
    fileParallelism: false,
    reporters: 'verbose',
    testTimeout: 5 * 60_000,
    // Long enough to install a client.
    hookTimeout: 20 * 60_000,
  },
});
