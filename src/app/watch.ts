import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { glob } from 'tinyglobby';
import { type Flags, overridesOf } from '../config/overrides.js';
import { resolvePath } from '../config/paths.js';
import { policiesOf } from '../config/policies.js';
import { SettingsSource } from '../config/read-settings.js';
import { trustedGlob } from '../config/trusted-files.js';
import { ENV_FILE, readEnvironment } from '../config/variables.js';
import { YamlFile } from '../config/yaml-file.js';

const POLL_MS = 500;

type ListFiles = () => Promise<string[]>;

/**
 * Follows the configuration file, `.env` and the files that the settings name. It looks at each path anew, since a
 * file system's events stay with the old file after a rename or a swap of symlinks, and miss network mounts.
 */
export class SettingsWatcher {
  private settingsStamp = '';
  private listNamed: ListFiles = async () => [];
  private loadedStamp = '';

  private constructor(
    private readonly path: string,
    private readonly flags: Flags,
  ) {}

  /** Call this before the settings are first loaded, so that no change falls between the two. */
  static async open(path: string, flags: Flags): Promise<SettingsWatcher> {
    const watcher = new SettingsWatcher(path, flags);
    watcher.loadedStamp = await watcher.stamp();
    return watcher;
  }

  /** Calls `onChange` once a change has stood for a whole interval, so that a file is not read while it is written. */
  async follow(onChange: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
    let previous = this.loadedStamp;
    while (!signal.aborted) {
      await sleep(POLL_MS, undefined, { ref: false });
      const stamp = await this.stamp();
      if (stamp === previous && stamp !== this.loadedStamp) {
        this.loadedStamp = stamp;
        await onChange();
      }
      previous = stamp;
    }
  }

  private async stamp(): Promise<string> {
    const settingsStamp = await stampOf([this.path, ENV_FILE]);
    if (settingsStamp !== this.settingsStamp) this.listNamed = namedFiles(this.path, this.flags);
    this.settingsStamp = settingsStamp;
    return settingsStamp + (await stampOf(await this.listNamed()));
  }
}

/** From the file as it now stands, so that a reload which failed for want of a file is tried again when that comes. */
function namedFiles(path: string, flags: Flags): ListFiles {
  try {
    const env = readEnvironment();
    const settings = new SettingsSource(YamlFile.read(path), overridesOf(flags, env), env).read();
    const folder = dirname(path);
    const { ca_file } = settings.proxy;
    const fixed = ca_file === undefined ? [] : [resolvePath(folder, ca_file)];
    const globs = policiesOf(settings)
      .flatMap(({ policy }) => policy?.trusted ?? [])
      .map((entry) => trustedGlob(entry, folder))
      .filter((found) => found !== undefined);
    return async () => {
      const matches = await Promise.all(globs.map(({ pattern, options }) => glob(pattern, options).catch(() => [])));
      return [...fixed, ...matches.flat().sort()];
    };
  } catch {
    // The reload says what is wrong, and the mend will change one of the two files that are always followed.
    return async () => [];
  }
}

async function stampOf(paths: string[]): Promise<string> {
  const stamps = paths.map((path) =>
    stat(path).then(
      ({ ino, size, mtimeMs, ctimeMs }) => [path, ino, size, mtimeMs, ctimeMs],
      () => [path],
    ),
  );
  return JSON.stringify(await Promise.all(stamps));
}
