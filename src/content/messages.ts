import type { Content, Field } from './content.js';
import type { Owner } from './shape.js';

/** The content of a conversation that comes as plain messages, with one field for each and in their order. */
export function contentOfMessages(messages: readonly { owner: Owner; text: string }[]): Content {
  const fields = messages.map(({ owner, text }, index) => {
    const turn = { index, path: `messages[${index}]`, fromAssistant: owner === 'assistant' };
    const field = {
      owner,
      text,
      turn,
      path: turn.path,
      exactPath: `${turn.path}.content`,
      run: undefined,
      key: undefined,
      json: false,
    };
    return { ...field, kind: 'text' } satisfies Field;
  });
  return { fields, turns: fields.map(({ turn }) => turn), media: [], documents: [] };
}
