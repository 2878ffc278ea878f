import { workerData } from 'piscina';
import { type MaskingPolicy, resolvePolicy } from '../policy.js';
import { type MaskingSettings, PRESET_NAMES, type PresetName } from '../settings.js';
import type { Piece } from '../types.js';
import { findSpans } from './find-spans.js';
import { type PackedSpans, packSpans } from './packed-spans.js';
import { type Row, rowAt } from './structure/tables.js';

export interface FindTask {
  pieces: Piece[];
  preset: PresetName;
  /** For a section of a long text: an index into the only piece. */
  resumeAt?: number;
}

export interface FindResult {
  spans: PackedSpans;
  row: Row | undefined;
}

const settings: MaskingSettings = workerData;
const policies = Object.fromEntries(PRESET_NAMES.map((name) => [name, resolvePolicy(settings, name)]));

export default function find({ pieces, preset, resumeAt }: FindTask): FindResult {
  return {
    spans: packSpans(pieces.map((piece) => findSpans(piece, policies[preset] as MaskingPolicy))),
    row: resumeAt === undefined ? undefined : rowAt(pieces[0]?.text ?? '', resumeAt),
  };
}
