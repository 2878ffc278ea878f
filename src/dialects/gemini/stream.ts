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
      const candidate = this.candidates.get(index) ?? { partialArgs: new Map(), answer: '', finished: false };
      this.candidates.set(index, candidate);
      candidate.finished ||= this.whole || Boolean(stringOf(at(node, 'finishReason')));
      this.readCandidate(event, node, candidate);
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
      const last = next ? !continues(candidate.run, next) : candidate.finished;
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
