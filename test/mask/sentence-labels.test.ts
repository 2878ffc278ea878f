import { describe, expect, it } from 'vitest';
import { expectMasked, noise } from './support.js';

const X = `‹Zq${noise(6)}7›`;
const N = '‹48201937›';
const lines = (text) => text.trim().split(/\s*\n\s*/);

// The sentences are model-written.
describe('a sentence that labels a value', () => {
  it.each(
    lines(`
      Mein Kennwort lautet ${X}
      Das WLAN-Passwort für die Gäste ist übrigens ${X}.
      Ich habe das Passwort auf ${X} geändert.
      Mein Passwort lautet ‹Sonnenschein›.
      Meine PIN lautet ‹4821›.
      ${X} ist mein neues Passwort.
      mdp : ${X}
      Mon mot de passe, c'est ${X}
      Le code secret de ma carte est ‹4821›.
      Mi clave es ${X}
      Mi contraseña es ‹mariposa›.
      La contraseña del correo electrónico sería «${X}»
      ${X} es mi contraseña
      Mudei a senha para ${X} ontem.
      Мой пароль — ${X}
      Пароль от почты ${X}
      Мой пароль — ‹солнышко›.
      كلمة المرور الخاصة بي هي ${X}
      मेरा पासवर्ड है ${X}
      ${X} मेरा पासवर्ड है
      我把密码改成了${X}
      ${X}是我的密码
      パスワードを${X}に変更しました
      제 비번은 ${X}입니다
      ${X} is my password`),
  )('gives away the password: %s', expectMasked);

  it.each(
    lines(`
      Reisepassnummer: ‹C01X00T47›
      Die Nummer meines Reisepasses lautet ${N}.
      Meine Krankenversicherungsnummer ist ‹A482019375›.
      ${N} ist meine Kundennummer.
      Ma carte d'identité porte le n° ${N}.
      Mi número de cliente con ustedes es ${N}.
      RG: ‹48.201.937-5›
      Мой загранпаспорт: ‹75 4820193›
      رقم جواز السفر الخاص بي هو ‹A4820193›
      मेरे पासपोर्ट का नंबर ‹K4820193› है
      我的护照是‹E48201937›
      免許証の番号は${N}です
      제 여권은 ‹M48201937›입니다
      ${N} is my passport number`),
  )('gives away the id: %s', expectMasked);

  it.each([
    ['Ich bin am ‹12. März 1985› geboren', /^\d+\. \p{L}+ 198\d$/u],
    ['Ich wurde am ‹12. 3. 1985› in Ulm geboren.', /^\d+\. \d+\. 198\d$/],
    ['Né le ‹1er août 1985›', /^(?:1er|[2-9]|\d\d) \p{L}+ 198\d$/u],
    ['Nací el ‹3 de mayo del 1985›', /^\d+ de \p{L}+ del 198\d$/u],
    ['Родилась ‹12-го марта 1985› года', /^\d+-го [а-я]+ 198\d$/],
    ['生年月日：‹昭和60年3月12日›', /^昭和(?:59|60|61)年\d+月\d+日$/],
    ['‹平成元年3月12日›生まれです', /^平成[12]年\d+月\d+日$/],
    ['생년월일: ‹850312›', /^8[456][01]\d[0-3]\d$/],
    ['저는 ‹85년 3월 12일›에 태어났어요', /^8[456]년 \d+월 \d+일$/],
  ])('gives away the birth date, whose stand-in keeps the notation: %s', async (marked, notation) => {
    expect((await expectMasked(marked)).standIns[0]).toMatch(notation);
  });

  it.each(
    lines(`
      Mein Passwort ist abgelaufen.
      Das Passwort wird mit Argon2id gehasht.
      Der Reisepass kostet 70 Euro und gilt bis 12.03.2031.
      Die Firma wurde am 12. März 1985 gegründet.
      Mon mot de passe est incorrect.
      Le magasin ouvre le 1er août 2025.
      La clave del éxito es practicar.
      La clave primaria es id_cliente2.
      Mi contraseña es demasiado corta.
      El pasaporte cuesta 186000 pesos.
      Minha senha está errada desde 2023.
      Забыл пароль от iPhone13.
      Пароль — это секретное слово.
      نسيت كلمة المرور الخاصة بي
      मेरा पासवर्ड काम नहीं कर रहा है
      密码长度至少为8位
      パスポートの手数料は160000円です
      주문번호: 850312
      Argon2id is the password hash that we use.`),
  )('leaves other talk alone: %s', expectMasked);
});
