"""An agent that reads files to answer a question. Arguments: QUESTION [--summarise]"""

import sys

from files import list_files, read_file
from langchain.agents import create_agent
from langchain.agents.middleware import SummarizationMiddleware

summariser = SummarizationMiddleware("openai:gpt-4.1-mini", trigger=("messages", 7), keep=("messages", 2))
agent = create_agent(
    "openai:gpt-4.1",
    tools=[list_files, read_file],
    system_prompt="You answer questions about this repository. Read its files first.",
    middleware=[summariser] if "--summarise" in sys.argv else [],
)
print(agent.invoke({"messages": [("user", sys.argv[1])]})["messages"][-1].text)
