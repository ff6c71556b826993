// What web/terminal/feed.py sends. Only `make lint` reads this file.

type Amounts = Record<string, number>;

interface Slip {
  number: number;
  table: string;
  round: string;
  shoe: number;
  coup: number;
  bets: Amounts;
  returned: Amounts | null;
  revision: number | null;
  superseded: number;
  /** What its last settlement moved. */
  change: number | null;
  /** How much of its return the balance holds. */
  credited: number;
  /** Whether the wallet has yet to take a credit or a rollback. */
  owed: number;
  /** The last, whose answer is null until there is one. */
  request: { id: string | number; bets: Amounts; answer: string | null } | null;
}

interface Picture {
  state: State;
  roads: Roads;
}

/** `shown` is the table as the video has it, which may be seconds behind the rest. */
interface PlayedTable extends FollowedTable {
  state: State;
  shown: Picture;
}

interface PlayerNews {
  shut: string | null;
  setup?: { play: boolean; delay_seconds: number };
  linked?: boolean;
  balance?: number | null;
  offered?: string[];
  tables?: Record<string, Omit<TableView, "roads"> & { state: State; roads?: Roads }>;
  slips?: Slip[];
}
