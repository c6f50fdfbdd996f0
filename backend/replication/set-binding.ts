import type { FolderState } from "../../core/replication/set-record.ts";
import { TaskQueue } from "../../core/task-queue.ts";
import type { Directory } from "../storage/directory.ts";
import { readSealedJson, writeSealedJson } from "../storage/sealed-bytes.ts";

const BINDING_FILE = "replica.record";

type Bound = Pick<FolderState, "setId" | "inSyncAt">;

/** The file that ties a folder to one replica set, so that no other set overwrites it and no fixed list takes it. */
export class SetBinding {
  readonly #saves = new TaskQueue();

  private constructor(
    private readonly directory: Directory,
    public state: Bound,
  ) {}

  static async open(directory: Directory): Promise<SetBinding> {
    const isBound = (await directory.list()).includes(BINDING_FILE);
    return new SetBinding(directory, isBound ? readSealedJson(directory, BINDING_FILE) : { setId: "", inSyncAt: 0 });
  }

  /** Comes before the folder takes anything from the set, or gives it anything. */
  async bind(setId: string): Promise<void> {
    if (this.state.setId === setId) return;
    await this.#save({ setId, inSyncAt: 0 });
    this.state = { setId, inSyncAt: 0 };
  }

  /** It only guides a promotion, so neither a slow disk nor a failing one may hold up the lease for it. */
  noteInSync(serial: number): void {
    if (this.state.inSyncAt === serial) return;
    this.state = { ...this.state, inSyncAt: serial };
    this.#save(this.state).catch(() => {});
  }

  settle(): Promise<void> {
    return this.#saves.run(async () => {});
  }

  #save(bound: Bound): Promise<void> {
    return this.#saves.run(() => writeSealedJson(this.directory, BINDING_FILE, bound));
  }
}
