import type { OpenText, ReplyGuard } from '../../pipeline/reply-guard.js';
import type { JsonDocument } from '../../wire/json-document.js';
import { at, booleanOf, itemsOf, type JsonNode, numberOf, stringOf } from '../../wire/json-nodes.js';
import type { StreamEvent, StreamReader } from '../dialect.js';
import { moveOffsets } from '../offsets.js';
import { CANDIDATE, WHOLE_PART } from './shapes.js';

interface Candidate {
  /** Parts have no index: a string is a run of text parts with the same `thought` flag. */
  run?: { thought: boolean; text: OpenText };
  /** Vertex streams each string argument of a call apart, by its JSON path. */
  partialArgs: Map<string, OpenText>;
  /** The answer as the model wrote it, which citations count in. */
  answer: string;
  finished: boolean;
  /** The token with which the client asks for the rest, if the provider has stopped short. */
  continuation?: string | undefined;
}

/** Reads chunks, and whole replies too, since they have the same form. */
export class CandidateReader implements StreamReader {
  private readonly candidates = new Map<number, Candidate>();
  private refused = false;

  constructor(
    private readonly reply: ReplyGuard,
    private readonly whole = false,
  ) {}

  get complete(): boolean {
    return this.refused || (this.candidates.size > 0 && [...this.candidates.values()].every((one) => one.finished));
  }

  read(event: JsonDocument): StreamEvent[] {
    this.refused ||= Boolean(at(event.root, 'error') ?? at(event.root, 'promptFeedback', 'blockReason'));
    for (const [position, node] of itemsOf(at(event.root, 'candidates')).entries()) {
      const index = numberOf(at(node, 'index')) ?? position;
      const candidate = this.candidates.get(index) ?? this.begin();
      this.candidates.set(index, candidate);
      candidate.finished ||= this.whole || Boolean(stringOf(at(node, 'finishReason')));
      candidate.continuation = candidate.finished ? continuationIn(node) : undefined;
      this.readCandidate(event, node, candidate);
      this.suspend(event, node, candidate);
    }
    // What is left in a finished candidate had no part of this chunk to ride in.
    return this.flush((candidate) => candidate.finished || this.refused);
  }

  flush(wanted: (candidate: Candidate) => boolean = () => true): StreamEvent[] {
    return [...this.candidates].flatMap(([index, candidate]) => {
      const part = wanted(candidate) ? closeRun(candidate) : undefined;
      return part ? [{ data: { candidates: [{ index, content: { role: 'model', parts: [part] } }] } }] : [];
    });
  }

  private begin(): Candidate {
    const resumed = this.reply.resume();
    const run = resumed && { thought: resumed.kind !== 'answer', text: resumed.text };
    return { run, partialArgs: new Map(), answer: '', finished: false };
  }

  /** The provider may stop inside a stand-in, so the open run is left for the next reply. */
  private suspend(event: JsonDocument, node: JsonNode, candidate: Candidate): void {
    const { run, continuation } = candidate;
    if (!run || !candidate.finished) return;
    const kind = run.thought ? 'text' : 'answer';
    if (continuation && this.reply.suspend(continuation, { kind, written: run.text.written }))
      candidate.run = undefined;
    else if (this.whole || continuation) appendHeld(event, node, candidate);
  }

  private readCandidate(event: JsonDocument, node: JsonNode, candidate: Candidate): void {
    const parts = itemsOf(at(node, 'content', 'parts'));
    for (const [position, part] of parts.entries()) {
      const text = at(part, 'text');
      if (candidate.run && !continues(candidate.run, part)) {
        const held = closeRun(candidate);
        if (held) event.insertBefore(part, JSON.stringify(held));
      }
      this.reply.restore(event, part, WHOLE_PART);
      this.readPartialArgs(event, part, candidate);
      if (text?.kind !== 'string') continue;
      const thought = isThought(part);
      candidate.run ??= { thought, text: this.reply.open(thought ? 'text' : 'answer') };
      if (!thought) candidate.answer += text.value;
      const next = parts[position + 1];
      const last = next ? !continues(candidate.run, next) : candidate.finished && !candidate.continuation;
      event.setText(text, candidate.run.text.push(text.value) + (last ? (closeRun(candidate)?.text ?? '') : ''));
    }
    this.reply.restore(event, node, CANDIDATE);
    const citations = at(node, 'citationMetadata');
    for (const citation of [
      ...itemsOf(at(node, 'groundingMetadata', 'groundingSupports')).map((support) => at(support, 'segment')),
      ...itemsOf(at(citations, 'citationSources') ?? at(citations, 'citations')),
    ]) {
      moveOffsets(event, citation, candidate.answer, this.reply);
    }
  }

  private readPartialArgs(event: JsonDocument, part: JsonNode, { partialArgs }: Candidate): void {
    for (const argument of itemsOf(at(part, 'functionCall', 'partialArgs'))) {
      const path = stringOf(at(argument, 'jsonPath')) ?? '';
      const value = at(argument, 'stringValue');
      const text = partialArgs.get(path) ?? this.reply.open('command', path);
      const more = booleanOf(at(argument, 'willContinue')) === true;
      const restored = text.push(stringOf(value) ?? '') + (more ? '' : text.close());
      if (value) event.setText(value, restored);
      else if (restored !== '') event.addMember(argument, 'stringValue', JSON.stringify(restored));
      if (more) partialArgs.set(path, text);
      else partialArgs.delete(path);
    }
  }
}

function continuationIn(candidate: JsonNode): string | undefined {
  const reason = stringOf(at(candidate, 'finishReason')) ?? 'CONTINUATION';
  return reason === 'CONTINUATION' ? stringOf(at(candidate, 'continuationToken')) : undefined;
}

/** Ends the open run in this very candidate, after whatever parts it has. */
function appendHeld(event: JsonDocument, node: JsonNode, candidate: Candidate): void {
  const held = closeRun(candidate);
  if (!held) return;
  const content = at(node, 'content');
  const last = itemsOf(at(content, 'parts')).at(-1);
  const added = JSON.stringify({ role: 'model', parts: [held] });
  if (last) event.replace({ ...last, start: last.end }, `,${JSON.stringify(held)}`);
  else if (content) event.replace(content, added);
  else event.addMember(node, 'content', added);
}

function isThought(part: JsonNode): boolean {
  return booleanOf(at(part, 'thought')) === true;
}

function continues(run: { thought: boolean }, part: JsonNode): boolean {
  return at(part, 'text')?.kind === 'string' && isThought(part) === run.thought;
}

/** Ends the open run. Returns a part for its held text, if there is any. */
function closeRun(candidate: Candidate): { text: string; thought?: true } | undefined {
  const { run } = candidate;
  candidate.run = undefined;
  const text = run?.text.close();
  return text ? { text, thought: run?.thought || undefined } : undefined;
}
