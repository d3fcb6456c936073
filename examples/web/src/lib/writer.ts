import { complete } from "./model";

export function answer(question: string, notes: string[]) {
  return complete(`Known so far:\n${notes.join("\n")}\n\nAnswer this: ${question}`);
}

export function translate(article: string, locale: string) {
  return complete(`Translate this help article into ${locale}:\n${article}`);
}

export function draftReply(ticket: string, tone: string) {
  return complete(`Write a ${tone} reply to:\n${ticket}`);
}
