import { ARGUMENTS, keptFields, LABEL, LABELS, member, object, type Shape } from '../../content/shape.js';
import type { Endpoint } from '../dialect.js';
import { SETTINGS } from './common.js';
import { MESSAGE, PART, RESPONSE_FORMAT } from './shapes.js';

/** A string, or a record whose every field may be ranked. */
const DOCUMENT = object({ text: {}, image: { media: 'image' } }, { owner: 'document' });

const RERANK_REQUEST = object({
  ...SETTINGS,
  rank_fields: 'keep',
  query: {},
  documents: DOCUMENT,
  session_id: LABEL,
  trace: LABELS,
});
const RANKED = object({ document: DOCUMENT });
const RERANK_REPLY = object({ ...keptFields('usage meta provider'), results: RANKED, data: RANKED });

/** Texts, messages, or records that hold messages, in lists of any depth. */
const CLASSIFIED: Shape = (input) => {
  if (input.kind === 'array') return {};
  return member(input, 'messages') ? object({ messages: MESSAGE }) : MESSAGE;
};
const CLASSIFY_REQUEST = object({ ...SETTINGS, input: CLASSIFIED });

const OCR_REQUEST = object({
  ...SETTINGS,
  ...keptFields('pages table_format confidence_scores_granularity'),
  // The service takes no text in place of a file.
  document: { ...PART, asText: undefined },
  bbox_annotation_format: RESPONSE_FORMAT,
  document_annotation_format: RESPONSE_FORMAT,
});
const OCR_REPLY = object({
  pages: object({ images: object({ image_base64: 'keep' }) }),
  document_annotation: ARGUMENTS,
});

const restoring =
  (shape: Shape): Endpoint['restore'] =>
  (document, reply) =>
    reply.restore(document, document.root, shape);

/** What compatible servers offer beside OpenAI's own API. No model follows orders in these texts. */
export function textServiceEndpoints(path: (pattern: string) => RegExp): Endpoint[] {
  const service = { method: 'POST', maskOnly: true } as const;
  return [
    { ...service, name: 'rerank', path: path('rerank'), request: RERANK_REQUEST, restore: restoring(RERANK_REPLY) },
    {
      ...service,
      name: 'moderations',
      path: path('(?:chat/moderations|(?:chat/)?classifications)'),
      request: CLASSIFY_REQUEST,
    },
    { ...service, name: 'ocr', path: path('ocr'), request: OCR_REQUEST, restore: restoring(OCR_REPLY) },
  ];
}
