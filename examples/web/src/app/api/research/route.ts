import { loadCheckpoint, saveCheckpoint } from "@/lib/checkpoints";
import { answer } from "@/lib/writer";

export async function POST(request: Request) {
  const { id, questions } = await request.json();
  const notes = loadCheckpoint(id);
  for (const question of questions.slice(notes.length)) {
    notes.push(await answer(question, notes));
    saveCheckpoint(id, notes);
  }
  return Response.json({ notes });
}
