import type { Field } from '../content/content.js';
import { WardgateError } from '../errors.js';
import type { Mapping, Masker } from '../mask/types.js';
import type { Cleared } from './decide.js';

/** The PDFs that go on as they came, and the values that go with them in clear. */
export interface PassingPdfs {
  fields: ReadonlySet<Field>;
  values: readonly Mapping[];
}

/** A PDF cannot be edited, so `guard.pdf` says whether one with values in it passes, goes as its text, or is refused. */
export async function passingPdfs(request: Cleared, masker: Masker): Promise<PassingPdfs> {
  const { policy, toCut, tenant, budget, signal } = request;
  // One that has a cut goes as its text, and is masked like any other.
  const pdfs = request.fields.filter((field) => field.isPdf && (policy.pdf === 'refuse' || !toCut.has(field)));
  if (policy.pdf === 'text' || pdfs.length === 0) return { fields: new Set(), values: [] };
  // In a conversation of their own, since the model must not be given stand-ins for names that it reads in clear.
  const apart = masker.conversation({ scope: tenant, preset: policy.preset, budget });
  const masked = await apart.mask(
    pdfs.map(({ text }) => ({ text })),
    signal,
  );
  const values = masked.flatMap(({ fields }) => fields);
  const refused = policy.pdf === 'refuse' && pdfs.find((_, index) => masked[index]?.fields.length);
  if (refused) {
    const types = [...new Set(values.map(({ type }) => type))].join(', ');
    throw new WardgateError(
      'sensitive_data_blocked',
      `${refused.path} holds a PDF with sensitive values (${types}), and a PDF cannot be masked. Send its text, or ` +
        'set guard.pdf: text.',
    );
  }
  return { fields: new Set(pdfs.filter((field) => !toCut.has(field))), values };
}
