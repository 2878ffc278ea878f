import { workerData } from 'piscina';
import { type MaskingPolicy, resolvePolicy } from '../policy.js';
import { type MaskingSettings, PRESET_NAMES, type PresetName } from '../settings.js';
import type { Piece } from '../types.js';
import { findSpans } from './find-spans.js';
import { type PackedSpans, packSpans } from './packed-spans.js';

export interface FindTask {
  pieces: Piece[];
  preset: PresetName;
}

const settings: MaskingSettings = workerData;
const policies = Object.fromEntries(PRESET_NAMES.map((name) => [name, resolvePolicy(settings, name)]));

export default function find({ pieces, preset }: FindTask): PackedSpans {
  return packSpans(pieces.map((piece) => findSpans(piece, policies[preset] as MaskingPolicy)));
}
