import { draftReply } from "@/lib/writer";

const TONES = ["brief", "warm", "formal"];

export async function POST(request: Request) {
  const { ticket } = await request.json();
  // ax-audit-ignore-next-line:context-no-checkpoint-resume, the drafts are cheap and nobody keeps them
  const drafts = await Promise.all(TONES.map((tone) => draftReply(ticket, tone)));
  return Response.json({ drafts });
}
