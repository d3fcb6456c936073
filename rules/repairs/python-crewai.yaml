title: a CrewAI crew
language: python
framework: crewai
tested: crewai 1.15.30
code: |
  newest = max(Path("march-invoices").rglob("*.json"), key=lambda path: path.stat().st_mtime, default=None)
  if newest:
      crew = Crew.from_checkpoint(CheckpointConfig(restore_from=newest))
  else:
      crew = Crew(agents=[agent], tasks=tasks, checkpoint=CheckpointConfig(location="march-invoices"))
  print("done:", crew.kickoff().raw)
note: >-
  CrewAI writes a checkpoint after each task, in a background thread. This version sometimes drops one, and a finished
  task then runs again.
