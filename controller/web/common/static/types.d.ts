// The shapes that the servers send. Only `make lint` reads this file.
// `State` follows controller/mqtt/messages.py, and `Roads` controller/game/roads.py.

type Hand = "player" | "banker";
type Winner = Hand | "tie";
type Args = Record<string, string | number>;

interface Saying {
  say: string;
  args: Args;
}

interface Prompt extends Saying {
  why: string | null;
  slot: string | null;
  text: string;
  reason: string | null;
}

/** A card that is face down is null. Only a finished coup has the optional fields. */
interface Hands {
  player: (string | null)[];
  banker: (string | null)[];
  player_total: number | null;
  banker_total: number | null;
  void?: boolean;
  winner?: Winner | null;
  player_pair?: boolean | null;
  banker_pair?: boolean | null;
}

interface LastCoup extends Hands {
  coup: number;
  announcement: Prompt;
}

/** A table of the first release sends none of the optional fields. */
interface State extends Hands {
  shoe: number;
  coup: number;
  round?: string;
  phase: "idle" | "burning" | "betting" | "dealing" | "held" | "result";
  prompt: Prompt;
  last: LastCoup | null;
  last_coup: number | null;
  dealer: string;
  limits: Record<string, [number, number]>;
  pays: Record<string, Record<string, string>>;
  last_coups?: Record<string, number>;
  health: Record<string, { status: string; detail: string }>;
  flagged?: number;
  suspect?: boolean;
  currency?: string;
  decimals?: number;
}

type DerivedRoad = "big_eye_boy" | "small_road" | "cockroach_pig";
type RoadName = "bead_plate" | "big_road" | DerivedRoad;

interface Mark {
  colour?: "red" | "blue";
  winner?: Winner | null;
  ties?: number;
  natural?: boolean;
  player_pair?: boolean;
  banker_pair?: boolean;
}

interface Cell extends Mark {
  column: number;
  row: number;
}

interface Roads extends Record<RoadName, Cell[]> {
  ask: Record<Hand, Record<DerivedRoad, "red" | "blue" | null>>;
  counts: Record<string, number>;
}

// A table on the broker, as web/common/views.py gives it to the terminal and the pit view.

interface TableView {
  online: boolean;
  state: State | null;
  roads: Roads;
  seconds_left: number | null;
  seconds: number | null;
}

interface FollowedTable extends TableView {
  name: string;
  /** When betting closes, by performance.now(). */
  closes: number | null;
}

// The table's own screens, as web/console/feed.py feeds them.

interface Member {
  name: string;
  role: "dealer" | "supervisor";
}

interface Setup {
  release: number;
  title: string;
  language: string;
  read_only: boolean;
  speech: "off" | "outcomes" | "prompts";
  currency: string;
  decimals: number;
  overlay_delay_seconds: number;
  staff: Member[];
  codes: Record<string, string>;
  codes_any_case: boolean;
  double_read_seconds: number;
}

interface Flag {
  shoe: number;
  coup: number;
  reason: string;
}

interface Readings extends Record<"scanner" | "camera" | "dealer", string | null> {
  guesses: string[];
}

interface ConsoleView {
  version: number;
  actions: string[];
  /** The action that does what the prompt says. */
  main_action: string | null;
  /** For each action that needs a supervisor, the key of the words that say why. */
  supervisor_reasons: Record<string, string>;
  /** What a keyed card would do. It is `open` when the dealer is asked for one. */
  picker: { action: string; slot: string | null; open: boolean } | null;
  troubles: { reason: string; slot: string | null; detail: string }[];
  readings: Record<string, Readings>;
  picture: string | null;
  flags: Flag[];
  scanner: "shoe" | "reader" | "none";
  betting_seconds: number;
  bets_stand: boolean;
}

interface OwnState extends State {
  seconds_left: number | null;
  console: ConsoleView;
  /** Only on a spare, while another machine has the table. */
  standby?: { holder: string };
}

interface OwnTable {
  setup: Setup;
  state: OwnState;
  roads: Roads;
  /** When betting closes, by performance.now(). */
  closes: number | null;
}
