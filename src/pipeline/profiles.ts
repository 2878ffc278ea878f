import type { Actions } from './spellings.js';

export const PROFILE_NAMES = ['chat', 'rag', 'agent', 'coding'] as const;

/** Each profile gives every one of these, so that a key's profile means the same under any global settings. */
export interface Profile {
  actions: Actions;
  document_tags: readonly string[];
  on_block: 'error' | 'reply';
  tool_calls: 'report' | 'withhold' | 'off';
  prompt_leak: 'off' | 'report' | 'block';
}

export const NO_PROFILE: Profile = {
  actions: { user: 'block', tool: 'replace', document: 'replace', system: 'off', tool_description: 'report' },
  document_tags: ['context', 'document', 'documents'],
  on_block: 'error',
  tool_calls: 'report',
  prompt_leak: 'off',
};

const { actions, document_tags } = NO_PROFILE;

export const PROFILES: Record<(typeof PROFILE_NAMES)[number], Profile> = {
  // A person reads the answer, and the application wrote its few tools itself.
  chat: { ...NO_PROFILE, actions: { ...actions, tool_description: 'off' }, on_block: 'reply', prompt_leak: 'block' },
  // Retrieved text stands in the system message, with or without tags.
  rag: {
    ...NO_PROFILE,
    actions: { ...actions, system: 'replace' },
    document_tags: [...document_tags, 'doc', 'source', 'sources', 'passage', 'passages', 'search_results'],
  },
  // Tools come from other people's servers, and act with nobody watching.
  agent: { ...NO_PROFILE, actions: { ...actions, tool_description: 'replace' }, tool_calls: 'withhold' },
  // The user's turn carries whole files, and an error there would end the developer's session.
  coding: { ...NO_PROFILE, actions: { ...actions, user: 'replace' } },
};
