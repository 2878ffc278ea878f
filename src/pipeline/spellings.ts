import type { z } from 'zod';
import type { Origin } from './passage.js';

export type Action = 'block' | 'replace' | 'report' | 'off';
export type Actions = Record<Origin, Action>;

/** `actions`, and the settings that are other spellings of it. */
export interface ActionSettings {
  actions?: Partial<Actions>;
  on_flagged_tool_result?: 'replace' | 'block';
  classify_system?: boolean;
  classify_tool_descriptions?: boolean;
}

const SPELLINGS = [
  ['on_flagged_tool_result', 'tool'],
  ['on_flagged_tool_result', 'document'],
  ['classify_system', 'system'],
  ['classify_tool_descriptions', 'tool_description'],
] as const;

export function actionsOf(settings: ActionSettings): Partial<Actions> {
  const actions: Partial<Actions> = {};
  for (const [name, origin] of SPELLINGS) {
    const value = settings[name];
    if (value !== undefined) actions[origin] = value === true ? 'block' : value || 'off';
  }
  return { ...actions, ...settings.actions };
}

/** A switch that says "score it" agrees with every action but `off`. */
export function contradictions(settings: ActionSettings, context: z.RefinementCtx): void {
  for (const [name, origin] of SPELLINGS) {
    const [value, action] = [settings[name], settings.actions?.[origin]];
    if (value === undefined || action === undefined || value === action || value === (action !== 'off')) continue;
    const message = `is ${value}, which contradicts actions.${origin}: ${action}. They are two spellings of one setting; remove ${name}.`;
    context.addIssue({ code: 'custom', path: [name], message, params: { givesMend: true } });
  }
}
