"""Answers a question from a file, refining the answer with each passage. Arguments: FILE QUESTION"""

import sys

from llama_index.core import SimpleDirectoryReader, VectorStoreIndex
from llama_index.llms.openai import OpenAI

path, question = sys.argv[1:]
index = VectorStoreIndex.from_documents(SimpleDirectoryReader(input_files=[path]).load_data())
engine = index.as_query_engine(llm=OpenAI(model="gpt-4.1"), response_mode="refine", similarity_top_k=4)
print(engine.query(question))
