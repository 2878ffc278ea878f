/** How to point one client at the gateway. docs/clients.md shows the same, and `npm run test:clients` runs them. */
interface Recipe {
  title: string;
  /** Where the lines go. */
  place: string;
  lines(url: string): string[];
}

const SHELL = 'in the shell that starts it';
const IN_CODE = 'in JavaScript or in Python';
const openAiBase = (url: string): string[] => [`export OPENAI_API_BASE=${url}/v1`];

export const RECIPES = {
  openai: {
    title: "OpenAI's SDK",
    place: IN_CODE,
    lines: (url) => [`new OpenAI({ baseURL: '${url}/v1' })`, `OpenAI(base_url="${url}/v1")`],
  },
  anthropic: {
    title: "Anthropic's SDK",
    place: IN_CODE,
    lines: (url) => [`new Anthropic({ baseURL: '${url}' })`, `Anthropic(base_url="${url}")`],
  },
  gemini: {
    title: "Gemini's SDK",
    place: IN_CODE,
    lines: (url) => [
      `new GoogleGenAI({ httpOptions: { baseUrl: '${url}' } })`,
      `genai.Client(http_options={"base_url": "${url}"})`,
    ],
  },
  aider: { title: 'aider', place: `${SHELL}, with a model such as openai/gpt-5`, lines: openAiBase },
  codex: {
    title: 'Codex',
    place: 'in ~/.codex/config.toml, with the first line above any [table]',
    lines: (url) => [
      'model_provider = "gateway"',
      '',
      '[model_providers.gateway]',
      'name = "gateway"',
      `base_url = "${url}/v1"`,
      'env_key = "OPENAI_API_KEY"',
    ],
  },
  'gemini-cli': {
    title: 'Gemini CLI',
    place: `${SHELL}, signed in with GEMINI_API_KEY`,
    lines: (url) => [`export GOOGLE_GEMINI_BASE_URL=${url}`],
  },
  opencode: {
    title: 'opencode',
    place: 'in ~/.config/opencode/opencode.json',
    lines: (url) => [`{ "provider": { "anthropic": { "options": { "baseURL": "${url}/v1" } } } }`],
  },
  langchain: { title: 'LangChain', place: `${SHELL}, for ChatOpenAI and OpenAIEmbeddings`, lines: openAiBase },
  llamaindex: { title: 'LlamaIndex', place: `${SHELL}, for its OpenAI models`, lines: openAiBase },
  litellm: {
    title: 'LiteLLM',
    place: 'under litellm_params, for each OpenAI model in model_list',
    lines: (url) => [`api_base: ${url}/v1`],
  },
} satisfies Record<string, Recipe>;

export type Client = keyof typeof RECIPES;
export const CLIENTS = Object.keys(RECIPES) as Client[];

export function describeRecipe(client: Client, url: string): string {
  const { title, place, lines } = RECIPES[client];
  return [`For ${title}, ${place}:`, '', ...lines(url).map((line) => line && `  ${line}`)].join('\n');
}
