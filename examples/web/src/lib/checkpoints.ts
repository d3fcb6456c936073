const checkpoints = new Map<string, string[]>();

export function saveCheckpoint(id: string, notes: string[]) {
  checkpoints.set(id, notes);
}

export function loadCheckpoint(id: string): string[] {
  return checkpoints.get(id) ?? [];
}
