import { describe, expect, it } from 'vitest';
import { expectMasked, mask, maskerWith, noise } from './support.js';

const PASSWORD = `Zq${noise(6)}7`;

describe('a name in another script', () => {
  it.each([
    ['请把合同发给‹王建军›。', /^\p{sc=Han}+$/u],
    ['‹陳美玲›說她的訂單還沒到。', /^\p{sc=Han}+$/u],
    ['Please email ‹王建军› about it.', /^\p{sc=Han}+$/u],
    ['‹佐々木健太›に連絡して。', /^\p{sc=Han}+$/u],
    ['明日、‹ジョン・スミス›が来ます。', /^\p{sc=Katakana}+・\p{sc=Katakana}+$/u],
    ['‹김민수›가 내일 옵니다.', /^\p{sc=Hangul}{3}$/u],
    ['‹राहुल वर्मा› को फोन करो', /^\p{sc=Devanagari}+ \p{sc=Devanagari}+$/u],
    ['Спроси у ‹Кузьминой›.', /^\p{sc=Cyrillic}+иной$/u],
    ['اتصل ب‹محمد› اليوم', /^\p{sc=Arabic}+$/u],
  ])('has a stand-in in that script: %s', async (marked, script) => {
    const { found, standIns } = await expectMasked(marked);
    expect(found[0][0]).toBe('PERSON');
    expect(standIns[0]).toMatch(script);
  });

  it('comes back in whichever case the model puts it', async () => {
    const { standIns, restore } = await mask('Спроси у Кузьминой.');
    const stem = standIns[0].slice(0, -2);
    expect(restore(`${stem}а ответила. Поблагодарите ${stem}у.`)).toBe('Кузьмина ответила. Поблагодарите Кузьмину.');
  });

  it('comes back with a particle, and as a surname or a given name alone', async () => {
    const korean = await mask('김민수가 내일 옵니다.');
    expect(korean.restore(`${korean.standIns[0]}에게, ${korean.standIns[0].slice(1)}야`)).toBe('김민수에게, 민수야');
    const chinese = await mask('请把合同发给王建军。');
    expect(chinese.restore(`${chinese.standIns[0].slice(0, 2)}先生`)).toBe('王先生');
  });

  it('never shares a surname with someone else', async () => {
    const surnames = [...'王李张刘陈杨赵吴孙朱郭罗'];
    const { standIns, restore } = await mask(surnames.map((surname) => `请把合同发给${surname}建军。`).join(''));
    expect(standIns.map((name) => restore(name.slice(0, -2)))).toEqual(surnames);
  });

  it('has a Korean stand-in that takes the same particles', async () => {
    const finalConsonant = (name) => (name.charCodeAt(2) - 0xac00) % 28;
    const { standIns } = await expectMasked('‹박지훈›은 ‹김민수›에게 서류를 보냈다.');
    expect(standIns.map((name) => finalConsonant(name) > 0)).toEqual([true, false]);
  });

  it('keeps the stand-in that version 1 gave it', async () => {
    expect((await mask('姓名：王小明')).text).toBe('姓名：Albaladejo');
  });

  it('is not masked inside a longer word', async () => {
    await expectMasked('Моя коллега ‹Вера› не видит сервера.');
  });

  it.each(['Мой коллега ‹Сергей› заболел.', 'мой коллега ‹сергей петров› заболел'])(
    'does not take in the verb beside it: %s',
    expectMasked,
  );

  it('follows the settings for PERSON', async () => {
    const under = (action) => mask('请把合同发给王建军。', { using: maskerWith({ types: { PERSON: action } }) });
    expect((await under('off')).found).toEqual([]);
    expect((await under('redact')).text).toBe('请把合同发给[REDACTED_PERSON]。');
    await expect(under('block')).rejects.toThrow(/sent: PERSON\./);
  });

  it('has a stand-in of its own among hundreds', async () => {
    const names = [...'王李张刘陈杨'].flatMap((surname) =>
      [...'建志晓国文海'].flatMap((first) => [...'军明华强平东'].map((last) => surname + first + last)),
    );
    const text = names.map((name) => `请把合同发给${name}。`).join('');
    const { fields, restore, text: masked } = await mask(text);
    expect(fields.length).toBeGreaterThan(200);
    for (const { original, standIn } of fields) expect(restore(standIn)).toBe(original);
    expect(restore(masked)).toBe(text);
  });
});

describe('names among words in Latin letters', () => {
  it.each([
    "C'est le dossier d'‹Antoine›.",
    '‹Luis› prepara dos cafés.',
    'Die Rechnung für Herrn ‹Brandstätter› liegt beim Vorstand, und ‹Katrin Wolf› prüft die Zahlen.',
    'Die Staatsanwaltschaft wirft ‹Demirci› Untreue in elf Fällen vor.',
    '‹Thalbergs› zweiter Aufsatz erschien 1931 und wurde kaum beachtet.',
    'Am 3. Oktober kam ‹Lindgren› zurück.',
    '‹Diabaté› a égalisé sur un centre de ‹Lemoine›.',
    'Acusó a ‹Salvatierra› de haber engañado a la opinión pública.',
    'Wir sehen uns nach dem Essen. Danke, ‹Henrike Paulsen›',
    'What did ‹Karen Whitlock› score on the exam?',
    'Which songs did ‹Karen Whitlock› pick?',
    'Passenger ‹LINDQVIST/TOBIAS›, seat 4A',
    'The logs are in /home/‹odile.marsh›/logs.',
  ])('are masked in %j', expectMasked);
});

describe('labels in other languages', () => {
  it.each([
    'Número de póliza: ‹44719023›',
    'Mon numéro de contrat est le ‹44719023›.',
    'Meine Mitgliedsnummer lautet ‹44719023›.',
    'O número da apólice é ‹44719023›.',
    'Номер полиса: ‹44719023›',
    'رقم الهوية: ‹1044719023›',
    'पॉलिसी नंबर ‹44719023› है',
    '保单号：‹44719023›',
    '証券番号は‹44719023›です',
    '환자 번호는 ‹44719023›입니다',
    'Nací el ‹12/03/1985›',
    'تاريخ الميلاد: ‹12 مارس 1985›',
    'जन्म तिथि: ‹12 मई 1985›',
    `كلمة السر هي ‹${PASSWORD}›`,
    `मेरा पासवर्ड ‹${PASSWORD}› है`,
  ])('give away the value in %j', expectMasked);

  it('give a Russian date of birth a Russian stand-in', async () => {
    const { text } = await expectMasked('Дата рождения: ‹12 марта 1985› года');
    expect(text).toMatch(/: \d+ [а-я]+[ая] 198\d года$/);
  });
});

describe('text about nobody private', () => {
  it.each([
    'Der Krieg ist vorbei.',
    'Wann fährt der Zug zum Bahnhof?',
    'Die Bewohner lebten vor allem von Flachs, Hopfen und Schafzucht.',
    'Aus welcher Art von Gestein ist der Turm?',
    'Die Bäckerei kauft morgens 120 Brötchen zu je 40 Cent.',
    'Die Liste ist nicht mehr aktuell. Prima, danke.',
    '昭和60年3月12日に開業しました。',
    'Marche vite et ferme la porte.',
    'Is Marion, Ohio safe?',
    'Is Daisy Duck married?',
    'What rhymes with Martha?',
    'TCP/IP, INPUT/OUTPUT and MIN/MAX',
    'Número de pedido: 44719023',
    'Кто такой Пушкин? Расскажи о Достоевском.',
    '写一首李白风格的诗。如何用Python读取文件？',
    '東京の天気を教えてください。おすすめのレシピは？',
    '서울 날씨 어때? 김치찌개 만드는 법 알려줘.',
    'मुझे दिल्ली के मौसम के बारे में बताओ। आशा है आप ठीक हैं।',
    'ما هي عاصمة فرنسا؟ اكتب لي قصة قصيرة عن الأمل.',
  ])('is left as written: %j', expectMasked);
});
