// What the clients are asked to do: a small edit for the coding agents, and a question for the frameworks.

export const CODE = 'clients/python/wardgate_prompt_guard_client/guard.py';
export const MANUAL = 'docs/vault.md';
export const COMPOSE = 'compose.yaml';
export const RULES = 'AGENTS.md';
export const SKILL = '.agents/skills/change-default/SKILL.md';

export const EDIT = {
  request: "Lower the Python client's default timeout to 30 seconds, and check that the deployment and docs allow it.",
  before: '        timeout: float = 60.0,',
  after: '        timeout: float = 30.0,',
  answer: 'The default timeout is now 30 seconds.',
};

export const QUESTION = {
  request: 'Which engines can the vault use, and what happens to requests when it is down?',
  answer: 'It uses LMDB or Redis, and requests get a 503 while it is down.',
  followUp: 'And how do I rotate its encryption key?',
  followUpAnswer: 'List the old key as a previous one, set the new key, and drop the old one later.',
};
