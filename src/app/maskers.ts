import type { MaskingSettings } from '../mask/settings.js';
import type { PipelineResources } from '../pipeline/parts.js';

/** What follows from one set of masking rules. */
export type Masking = Pick<PipelineResources, 'masker' | 'contexts'>;

export interface MaskingLease {
  readonly masking: Masking;
  /** Another lease on the same masker, for a request that may outlast this one. */
  share(): MaskingLease;
  /** Call it once. */
  release(): void;
}

interface OpenMasker {
  masking: Masking;
  leases: number;
}

/** One masker for each set of rules in use. Unchanged rules keep their masker, with its workers and caches. */
export class Maskers {
  private readonly byRules = new Map<string, OpenMasker>();

  constructor(
    private readonly create: (settings: MaskingSettings) => Masking,
    private readonly onCloseError: (error: unknown) => void,
  ) {}

  /** The masker is closed when its last lease is released. */
  lease(settings: MaskingSettings): MaskingLease {
    const rules = JSON.stringify(settings);
    const open = this.byRules.get(rules) ?? { masking: this.create(settings), leases: 0 };
    this.byRules.set(rules, open);
    return this.addLease(rules, open);
  }

  async close(): Promise<void> {
    const open = [...this.byRules.values()];
    this.byRules.clear();
    await Promise.all(open.map(({ masking }) => masking.masker.close()));
  }

  private addLease(rules: string, open: OpenMasker): MaskingLease {
    open.leases++;
    return {
      masking: open.masking,
      share: () => this.addLease(rules, open),
      release: () => {
        if (--open.leases === 0 && this.byRules.delete(rules)) open.masking.masker.close().catch(this.onCloseError);
      },
    };
  }
}
