import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Config } from '../config/load.js';
import type { Trial } from '../redteam/guard/trial.js';
import { createLogger, type Logger } from '../telemetry/logger.js';
import { fixedPipeline, openResources } from './resources.js';

/** The pipeline under these settings, cut off from what a running gateway uses: its secret, vault and audit log. */
export async function openTrial(config: Config, warn: (message: string) => void): Promise<Trial> {
  const folder = await mkdtemp(join(tmpdir(), 'wardgate-redteam-'));
  const removeFolder = (): Promise<void> => rm(folder, { recursive: true, force: true });
  try {
    await symlink(join(config.cacheDir, 'models'), join(folder, 'models'), 'junction');
    const { vault, audit, access } = config.settings;
    const settings = {
      ...config.settings,
      access: { ...access, keys: [] },
      vault: { ...vault, url: undefined },
      audit: { ...audit, path: undefined },
    };
    const secret = randomBytes(32).toString('hex');
    const resources = await openResources({ ...config, settings, cacheDir: folder, secret }, warningsTo(warn));
    return { pipeline: fixedPipeline(resources, settings), close: () => resources.close().finally(removeFolder) };
  } catch (error) {
    await removeFolder();
    throw error;
  }
}

/** Errors are left out, since the call that met one reports it too. */
function warningsTo(warn: (message: string) => void): Logger {
  return createLogger('warn', {
    write(line) {
      const { level, msg } = JSON.parse(line) as { level: string; msg: string };
      if (level === 'warn') warn(msg);
    },
  });
}
