import { writeFile } from "node:fs/promises";
import { translate } from "@/lib/writer";

const LOCALES = ["de", "es", "fr", "it", "ja", "pt"];

export async function POST(request: Request) {
  const { id, article } = await request.json();
  for (const locale of LOCALES) {
    const translation = await translate(article, locale);
    await writeFile(`articles/${locale}/${Number(id)}.md`, translation);
  }
  return Response.json({ locales: LOCALES });
}
