import { existsSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import { openTrial } from '../app/trial.js';
import { type Config, loadConfig } from '../config/load.js';
import { isTrustedList } from '../config/trusted-list.js';
import { WardgateError } from '../errors.js';
import { printable, printableJson } from '../evaluation/terminal.js';
import { effectOf, type Picks } from '../review/changes.js';
import { Logs } from '../review/logs.js';
import { type FlaggedPassage, passagesOf, pick } from '../review/passages.js';
import {
  counted,
  describeEffect,
  describePassage,
  describeReplies,
  describeSurvey,
  passageToJson,
} from '../review/report.js';
import { Rescorer } from '../review/rescorer.js';
import { Suspects } from '../review/sightings.js';
import { type Survey, survey } from '../review/survey.js';
import { addToList, defaultList, levelsNaming } from '../review/trusted-file.js';
import { ask, commandName, confirm, hasTerminal, itemsOf } from './ask.js';
import { startProgress } from './progress.js';

export interface ReviewFlags {
  config?: string;
  trust?: string[];
  dryRun?: boolean;
  file?: string;
  tenant?: string;
  top: number;
  json?: boolean;
}

interface Review {
  flags: ReviewFlags;
  config: Config;
  logs: Logs;
  rescorer: Rescorer;
  /** Prints a paragraph, unless the result is to be JSON. */
  say(paragraph: string): void;
}

export async function review(paths: string[], flags: ReviewFlags): Promise<void> {
  if (flags.file !== undefined && !isTrustedList(flags.file)) {
    throw new WardgateError('invalid_input', '--file must be called trusted.yaml, or NAME.trusted.yaml.');
  }
  const config = loadConfig({ config: flags.config });
  const logs = Logs.at(paths.length > 0 ? paths : [configuredLog(config)]);
  const trial = await openTrial(config, console.error);
  try {
    let gap = '';
    const say = (paragraph: string): void => {
      if (!flags.json) console.log(gap + paragraph);
      gap = '\n';
    };
    await listAndPick({ flags, config, logs, rescorer: new Rescorer(trial.pipeline, config.settings), say });
  } finally {
    await trial.close();
  }
}

function configuredLog({ settings: { audit } }: Config): string {
  if (audit.path !== undefined && existsSync(audit.path)) return shown(audit.path);
  throw new WardgateError(
    'invalid_input',
    audit.path === undefined
      ? 'Name an audit log, or a configuration that has one, as with "audit: { path: audit.jsonl }".'
      : `There is no ${shown(audit.path)} yet. Start the gateway, and send it some requests.`,
  );
}

async function listAndPick(run: Review): Promise<void> {
  const { flags, logs, rescorer, say } = run;
  const found = await withProgress('Scoring records', logs, flags.tenant, async (inView) => {
    return { ...(await survey(inView, rescorer)), skipped: inView.skipped };
  });
  for (const [file, { count, firstLine }] of found.skipped) {
    console.error(printable(`${file}:${firstLine}: Left out ${counted(count, 'line')} without a whole audit record.`));
  }
  const suspects = new Suspects(found.suspects);
  await withProgress('Counting in records', logs, flags.tenant, (inView) => suspects.countIn(inView, rescorer));
  const passages = passagesOf(suspects.seen);

  say(describeSurvey(found, logs.files, flags.tenant));
  const picked = flags.trust ? pick(passages, flags.trust) : await listAndAsk(passages, found, run);
  const trusted = picked.length > 0 ? await trust(picked, suspects, run) : undefined;
  if (!flags.json) return;
  const { requests, flagged, withheld, outcomes, replies } = found;
  const listed = passages.slice(0, flags.top).map(passageToJson);
  const counts = { requests, flagged, withheld, outcomes, passage_count: passages.length };
  console.log(printableJson({ files: logs.files, ...counts, passages: listed, replies, trusted }));
}

function withProgress<Result>(
  label: string,
  logs: Logs,
  tenant: string | undefined,
  read: (logs: Logs) => Promise<Result>,
): Promise<Result> {
  const { advance, stop } = startProgress({ label });
  return read(logs.viewed({ tenant, onRecord: advance })).finally(stop);
}

async function listAndAsk(
  passages: FlaggedPassage[],
  { replies }: Survey,
  { flags, say }: Review,
): Promise<FlaggedPassage[]> {
  const listed = passages.slice(0, flags.top);
  for (const [index, passage] of listed.entries()) say(describePassage(passage, index + 1));
  const rest = passages.length - listed.length;
  if (rest > 0) say(`Not listed: ${counted(rest, 'rarer passage')}. Raise --top to see them.`);
  if (replies.length > 0) say(describeReplies(replies));
  if (flags.json || listed.every(({ obstacle }) => obstacle)) return [];
  say("An application's own words come in many different texts. Trust only what you find in your own prompts.");
  if (hasTerminal()) {
    return ask('Numbers to trust, or Enter for none:', (answer) => pick(passages, itemsOf(answer), listed.length));
  }
  console.log(`To pick, run ${commandName()} review again with --trust ID,ID.`);
  return [];
}

/** Returns what the JSON says of it. */
async function trust(picked: FlaggedPassage[], suspects: Suspects, run: Review): Promise<object> {
  const { flags, config, logs, rescorer, say } = run;
  const file = flags.file ?? shown(defaultList(config));
  const naming = levelsNaming(file, config);
  const levels = naming.length > 0 ? naming : [config.settings.guard];
  for (const passage of picked) say(describePassage(passage));
  // Every tenant's requests are scored again, since the list may hold for them too.
  const picks: Picks = { passages: picked, suspects, applyTo: (record) => rescorer.heeds(record, levels) };
  const effect = await withProgress('Scoring records again', logs, undefined, (all) => effectOf(picks, all, rescorer));
  say(describeEffect(effect));

  const written = !flags.dryRun && (flags.trust !== undefined || (await confirm(`\nAdd to ${file}?`)));
  const added = addToList(file, picked, { dryRun: !written });
  say(written ? `Added ${counted(added, 'sentence')} to ${file}.` : `Nothing was written to ${file}.`);
  const isNamed = levelsNaming(file, config).length > 0;
  if (!isNamed) console.error(describeMissingEntry(file, config));
  else if (written) say('A gateway started with --watch applies it within seconds. Send any other a SIGHUP.');
  return { ids: picked.map(({ id }) => id), file, written, added, named_in_config: isNamed, ...effect };
}

function describeMissingEntry(file: string, { source }: Config): string {
  const { name } = source.file;
  const entry = JSON.stringify(`file://${relative(dirname(name), file).split(sep).join('/')}`);
  const where = existsSync(name) ? name : 'a wardgate.yaml';
  return `The gateway does not read ${file} yet. Add this to ${where}, beside any other entries, and reload:\n\n  guard:\n    trusted: [${entry}]`;
}

/** From the working folder, where it lies below that. */
function shown(path: string): string {
  const near = relative('.', path);
  return near.startsWith('..') || isAbsolute(near) ? path : near;
}
