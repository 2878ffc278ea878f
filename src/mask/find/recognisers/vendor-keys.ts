import { alphabetOf, eachLongRun } from '../../text/long-runs.js';
import { anyOf, eachMatch, type Recogniser, type ReportSpan, textBefore } from '../span.js';
import { findPrefixedTokens } from './prefixed-tokens.js';
import { isPlaceholder, looksRandom } from './secret-values.js';

const ALNUM = '[A-Za-z0-9]';
const BASE64 = '[A-Za-z0-9+/]';
const URL_SAFE = String.raw`[\w-]`;

/** Vendors lengthen keys without notice, so lengths are minimums and a key is masked to the end of its run. */
const PREFIXED = anyOf(String.raw`
  sk-${URL_SAFE}{20,}  AIza${URL_SAFE}{30,}  (?:hf|api_org)_${ALNUM}{30,}  gsk_${ALNUM}{40,}  xai-\w{40,}
  pplx-${ALNUM}{40,}  r8_${URL_SAFE}{30,}  nvapi-${URL_SAFE}{40,}  lsv2_(?:pt|sk)_\w{32,}  pcsk_\w{40,}
  A(?:KI|SI|BI|CC)A[A-Z\d]{16}(?!${ALNUM})  ABSK${BASE64}{60,}={0,2}  bedrock-api-key-${BASE64}{20,}={0,2}
  ya29\.(?:[a-z]\.)?${URL_SAFE}{20,}  GOCSPX-${URL_SAFE}{20,}  cf(?:ut|at|k)_${ALNUM}{40,}  do[opr]_v1_[\da-f]{60,}
  dapi[\da-f]{32,}(?:-\d)?  vc[piark]_${ALNUM}{20,}  sbp_\w{36,}  sb_secret_${URL_SAFE}{20,}  hv[sbr]\.${URL_SAFE}{24,}
  ghs_\d{1,20}_${URL_SAFE}{1,120}\.${URL_SAFE}+\.${URL_SAFE}+  gh[pousr]_${ALNUM}{30,}  github_pat_\w{40,}
  gl(?:pat|dt|rt|ptt|cbt|oas)-${URL_SAFE}{20,}(?:(?:\.[a-z\d]{2})?\.[a-z\d]{9}\b)?  npm_${ALNUM}{36,}
  pypi-${URL_SAFE}{60,}  dckr_[po]at_${URL_SAFE}{24,}  (?:xoxe\.)?xox[abeoprs]-\d${URL_SAFE}{16,}  xapp-\d${URL_SAFE}{16,}
  [sr]k_(?:live|test)_${ALNUM}{16,}  whsec_${BASE64}{24,}={0,2}  (?:AC|SK)[\da-f]{32}(?!${ALNUM})
  SG\.${URL_SAFE}{16,32}\.${URL_SAFE}{30,}  key-[\da-f]{32,}  shp(?:at|ca|pa|ss)_[\da-fA-F]{32,}  ATATT3[\w=-]{60,}
  ntn_${ALNUM}{40,}  lin_api_${ALNUM}{32,}  sntryu_[\da-f]{60,}  sntrys_[\w+/=]{60,}  glsa_\w{32,}  glc_${BASE64}{32,}={0,2}
`);
const PREFIXED_KEY = new RegExp(`(?<!${ALNUM})${PREFIXED}`, 'g');

/** Keys with no prefix, told by a marker inside. */
const MARKED = new RegExp(
  `(?<![A-Za-z0-9])${anyOf(String.raw`
    (?:(?<!${URL_SAFE})eyJ${URL_SAFE}{8,}|eyJ${URL_SAFE}{8,120})\.${URL_SAFE}{2,}\.${URL_SAFE}*(?:\.${URL_SAFE}+\.${URL_SAFE}+)?
    [\w~.]{3}\dQ~[\w~.-]{30,}[\w~-]  ${ALNUM}{14}\.atlasv1\.[\w=-]{50,}  [\da-f]{32}-us\d\d?\b
    ${ALNUM}{40,60}JQQJ${ALNUM}{20,}  [MNO]${URL_SAFE}{23,27}\.${URL_SAFE}{6}\.${URL_SAFE}{27,}
  `)}|(?<!\\d)\\d{8,10}:A${URL_SAFE}{33,}`,
  'g',
);
/** Every key lies in a run of so many of these characters, and prose has few. */
const SHORTEST_RUN = 20;
const IN_RUN = alphabetOf(/[\w~.:=+/-]/);
/** Short prefixes also begin ordinary identifiers, such as the class sk-spinner-three-bounce. */
const IDENTIFIER = /^(?:sk|hf|xai|r8|vc.|pypi|gl[a-z]+)(?:[_-][a-z]{1,14}\d{0,2}|[_-]\d{1,4})+$/;
const AWS_SECRET = new RegExp(`(?<![\\w+/])${BASE64}{40}(?![\\w+/=])`, 'g');
const WEBHOOK =
  /(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks|\/IncomingWebhook)\/([\w/-]{30,})/g;

/** Any prefix turns up by chance inside an image or a source map. */
function isInsideBlob(text: string, start: number): boolean {
  return /[A-Za-z\d+/]{59}[+/]$|base64,[\w+/]*$/.test(textBefore(text, start, 60));
}

/** An AWS secret has no shape of its own, but it usually travels with its key id. */
function findAwsSecret(text: string, start: number, end: number, report: ReportSpan): void {
  const from = Math.max(0, start - 200);
  eachMatch(AWS_SECRET, text.slice(from, end + 200), ({ 0: secret, index }, secretEnd) => {
    if (/[A-Z]/.test(secret) && looksRandom(secret)) report('SECRET', from + index, from + secretEnd, 0.9);
  });
}

function findKnownFormats(text: string, run: string, offset: number, report: ReportSpan): void {
  eachMatch(PREFIXED_KEY, run, ({ 0: key, index }, end) => {
    if (isPlaceholder(key) || IDENTIFIER.test(key.slice(0, 120)) || isInsideBlob(text, offset + index)) return;
    report('SECRET', offset + index, offset + end, 1);
    if (/^A[A-Z]{2}A/.test(key)) findAwsSecret(text, offset + index, offset + end, report);
  });
  if (run.length < 30 || !/[.~:]|-us|JQQJ|Webhook/.test(run)) return;
  eachMatch(MARKED, run, ({ 0: key, index }, end) => {
    if (looksRandom(key)) report('SECRET', offset + index, offset + end, 1);
  });
  eachMatch(WEBHOOK, run, ({ 1: path = '' }, end) => {
    if (!isPlaceholder(path)) report('SECRET', offset + end - path.length, offset + end, 1);
  });
}

export const vendorKeys: Recogniser = {
  name: 'vendor-key',
  types: ['SECRET'],
  description: "API keys and tokens in a vendor's own format or with a prefix, JSON Web Tokens and webhook URLs",
  find(text, report) {
    eachLongRun(text, IN_RUN, SHORTEST_RUN, (offset, end) => {
      const run = text.slice(offset, end);
      let known = false;
      findKnownFormats(text, run, offset, (...span) => {
        known = true;
        report(...span);
      });
      if (!known) findPrefixedTokens(text, run, offset, report);
    });
  },
};
