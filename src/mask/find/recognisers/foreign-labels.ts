import { anyOf } from '../span.js';

// Model-written labels in German, French, Spanish, Portuguese, Russian, Arabic, Hindi, Chinese, Japanese and Korean.

/** A label is a word for "number" joined to the thing that is numbered, in the order that its language has. */
function numberOf(things: Record<'de' | 'romance' | 'ru' | 'ar' | 'hi' | 'cjk' | 'ko', string>): string {
  return anyOf(String.raw`
    ${anyOf(things.de)}s?[\x20-]?(?:nummer|nr\b)
    (?:n[uú]m[eé]ro|n\.?[°º])\x20(?:d[eoua]l?\x20(?:l[a']\x20?|m[io]n?\x20)?|d['’])?${anyOf(things.romance)}
    (?:номер|№)\x20(?:мо(?:его|ей)\x20)?${anyOf(things.ru)}
    رقم\x20(?:ال)?${anyOf(things.ar)}ي?
    ${anyOf(things.hi)}\x20(?:कार्ड\x20)?(?:संख्या|नंबर|नम्बर|क्रमांक)
    ${anyOf(things.cjk)}(?:[编編]?[号號][码碼]?|番号)
    ${anyOf(things.ko)}\x20?번호
  `);
}

export const NATIONAL_ID_LABELS = `${numberOf({
  de: 'ausweis rentenversicherung ahv',
  romance: String.raw`carte\x20d['’]identité identidade? identificación identificação c[eé]dula contribuinte fiscal
    seguridad\x20social seguro\x20social segurança\x20social sécu`,
  ru: String.raw`удостоверения(?:\x20личности)?`,
  ar: String.raw`هوي[ةت](?:\x20الوطنية)? إقام[ةت] قومي وطني`,
  hi: 'आधार पैन मतदाता पहचान',
  cjk: '居民[证證] [证證]件',
  ko: '외국인등록',
})}|cédula|cartão de cidadão|आधार`;

export const ID_LABELS = `${numberOf({
  de: 'pass patienten policen vertrag mitglied führerschein matrikel mitarbeiter versicherungsschein',
  romance: String.raw`p[oó]liza apólice police contrato? cuenta conta compte cliente? pa[ct]iente? dossier expediente
    prontuário historia\x20clínica afiliad[oa] socio adhérent assurée? utente empleado funcionário matr[ií]cul[ae]
    permis(?:\x20de\x20conduire)? licencia carteira`,
  ru: String.raw`(?:страхового\x20)?полиса (?:лицевого\x20)?сч[её]та договора пациента клиента медкарты
    водительского\x20удостоверения`,
  ar: String.raw`جواز(?:\x20(?:ال)?سفر)? حساب (?:وثيقة|بوليصة)(?:\x20التأمين)? تأمين ملف(?:\x20الطبي)? رخص[ةت](?:\x20القيادة)?
    عميل موظف مريض عضوية`,
  hi: 'पासपोर्ट खाता पॉलिसी बीमा लाइसेंस ग्राहक कर्मचारी मरीज़? सदस्यता',
  cjk: '保[单單] 保[险險][单單]? [会會][员員] [员員]工 [学學] 医保卡? 住院 客[户戶] 証券 被保険者 患者 顧客 診察券 学籍',
  ko: '증권 보험 면허 환자 고객 회원 사원',
})}|полис(?: омс)?|табельный номер|사번|학번`;

export const BIRTH_LABELS = String.raw`\bnac(?:í|i[oó]?)\s|\bnaquit|ميلاد|ولدت?\s|مواليد|जन्म|生年|태어`;

export const PASSWORD_LABELS = String.raw`palavra[\s-]passe clave\sde\sacceso كلمة\s(?:ال)?(?:مرور|سر)(?:\sهي)? पासवर्ड 口令 암호`;
