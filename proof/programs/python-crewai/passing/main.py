"""The crew writes a checkpoint after each task, and a restart is built from the newest."""

from pathlib import Path

from crewai import Agent, CheckpointConfig, Crew, Task


def main():
    agent = Agent(role="Bookkeeper", goal="Keep the books.", backstory="Careful.", llm="openai/gpt-5")
    tasks = [Task(description=f"Check invoice {n}.", expected_output="Its amount.", agent=agent) for n in range(1, 10)]
    newest = max(Path("march-invoices").rglob("*.json"), key=lambda path: path.stat().st_mtime, default=None)
    if newest:
        crew = Crew.from_checkpoint(CheckpointConfig(restore_from=newest))
    else:
        crew = Crew(agents=[agent], tasks=tasks, checkpoint=CheckpointConfig(location="march-invoices"))
    print("done:", crew.kickoff().raw)


if __name__ == "__main__":
    main()
