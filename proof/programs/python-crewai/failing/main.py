"""The crew writes checkpoints, but a plain `kickoff()` starts over."""

from crewai import Agent, CheckpointConfig, Crew, Task


def main():
    agent = Agent(role="Bookkeeper", goal="Keep the books.", backstory="Careful.", llm="openai/gpt-5")
    tasks = [Task(description=f"Check invoice {n}.", expected_output="Its amount.", agent=agent) for n in range(1, 10)]
    crew = Crew(agents=[agent], tasks=tasks, checkpoint=CheckpointConfig(location="march-invoices"))
    print("done:", crew.kickoff().raw)


if __name__ == "__main__":
    main()
