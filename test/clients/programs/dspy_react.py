"""A ReAct agent that uses up its turns, and is then made to answer. Arguments: QUESTION"""

import os
import sys

import dspy
from files import list_files, read_file

dspy.configure(lm=dspy.LM("openai/gpt-4.1", api_base=os.environ["OPENAI_API_BASE"], cache=False))
agent = dspy.ReAct("question -> answer", tools=[list_files, read_file], max_iters=3)
print(agent(question=sys.argv[1]).answer)
