"""An agent that reads files to answer a question. Arguments: QUESTION [--react]"""

import asyncio
import sys

from files import list_files, read_file
from llama_index.core.agent.workflow import FunctionAgent, ReActAgent
from llama_index.llms.openai import OpenAI


async def main() -> None:
    kind = ReActAgent if "--react" in sys.argv else FunctionAgent
    agent = kind(tools=[list_files, read_file], llm=OpenAI(model="gpt-4.1"))
    print(await agent.run(sys.argv[1]))


asyncio.run(main())
