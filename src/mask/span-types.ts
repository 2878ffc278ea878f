/**
 * A PERSON whose stand-in is written in the name's own script. It is a type of span only, and never leaves the masker.
 * Names that version 1 of the derivation could find keep their stand-ins in Latin letters, as indexes hold those.
 */
export const OWN_SCRIPT_NAME = 'PERSON/own-script';

/** The type that settings, mappings and errors know a span by. */
export const publicType = (type: string) => (type === OWN_SCRIPT_NAME ? 'PERSON' : type);

/** The type whose form drafts a value's stand-in. A name that had a stand-in before keeps that one's script. */
export function formType(type: string, earlierStandIn: string | undefined): string {
  if (earlierStandIn === undefined || publicType(type) !== 'PERSON') return type;
  return /[\u0400-\u097f\u3005-\ud7af]/.test(earlierStandIn) ? OWN_SCRIPT_NAME : 'PERSON';
}
