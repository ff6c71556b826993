-- Only the owner may touch these tables. Every other role reads through the views and writes
-- through the functions, which ask `access` what it may do.

CREATE TABLE access (
    role name NOT NULL,
    table_name text,  -- null for every table
    trusted boolean NOT NULL  -- may hold the table, and so sees its hidden cards
);
CREATE UNIQUE INDEX ON access (role, coalesce(table_name, ''));
INSERT INTO access VALUES (current_user, NULL, true);

CREATE TABLE holds (
    name text PRIMARY KEY,
    epoch bigint NOT NULL DEFAULT 0,
    holder text NOT NULL DEFAULT '',  -- empty once it has been given up
    expires timestamptz NOT NULL DEFAULT '-infinity',
    last_id bigint NOT NULL DEFAULT 0,
    last_hash bytea NOT NULL DEFAULT decode(repeat('00', 32), 'hex'),
    joined_at bigint NOT NULL DEFAULT 0,  -- the last record that it wrote as a lone table
    in_play_from bigint NOT NULL DEFAULT 0,
    sent bigint NOT NULL DEFAULT 0,
    scanner bytea NOT NULL DEFAULT ''
) WITH (fillfactor = 10);

CREATE TABLE spares (
    table_name text PRIMARY KEY,
    spare text NOT NULL,
    seen timestamptz NOT NULL
) WITH (fillfactor = 10);

CREATE TABLE stored_records (
    table_name text NOT NULL,
    id bigint NOT NULL,
    kind text NOT NULL,
    type text NOT NULL,
    shoe bigint NOT NULL,
    coup bigint NOT NULL,
    number bigint,
    key text,
    body text NOT NULL,
    hash bytea NOT NULL,
    PRIMARY KEY (table_name, id)
);

-- Where shoes start and coups end, so that no report has to search the records.
CREATE TABLE stored_landmarks (
    table_name text NOT NULL,
    id bigint NOT NULL,
    type text NOT NULL,
    shoe bigint NOT NULL,
    coup bigint NOT NULL,
    round text,
    time text COLLATE "C",
    PRIMARY KEY (table_name, id)
);
CREATE INDEX ON stored_landmarks (table_name, time);
CREATE INDEX ON stored_landmarks (table_name, id)
    WHERE type IN ('carried', 'shoe-started', 'correction', 'Booted', 'Reconfigured');
CREATE INDEX ON stored_landmarks (round);

CREATE TABLE stored_withdrawn (
    table_name text NOT NULL,
    first bigint NOT NULL,
    last bigint NOT NULL,
    PRIMARY KEY (table_name, last, first)
);

-- One row: when a day of play ends, for reports.
CREATE TABLE day (time_zone text NOT NULL, closes time NOT NULL);
INSERT INTO day VALUES ('UTC', '00:00');

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE 'a table''s records are never changed or deleted';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_records
    EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_landmarks
    EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_withdrawn
    EXECUTE FUNCTION refuse_change();

-- Reading

CREATE VIEW tables WITH (security_barrier) AS
SELECT name, epoch, holder, expires, last_id, in_play_from, sees_hidden,
    CASE WHEN sees_hidden THEN last_hash END AS last_hash,
    (SELECT spare FROM spares WHERE table_name = name AND seen > now() - interval '5 s') AS spare
FROM holds, LATERAL (
    SELECT bool_or(trusted) AS sees_hidden FROM access JOIN pg_roles ON rolname = role
    WHERE coalesce(table_name, name) = name AND pg_has_role(pg_roles.oid, 'member')
) AS rights
WHERE sees_hidden IS NOT NULL;

-- A hash is hidden with its record, since a card could be found by trying all 52. What people and
-- terminals asked for is shown, less any card that was keyed; what a device said is not.
CREATE VIEW records WITH (security_barrier) AS
SELECT table_name, id, kind, type, shoe, coup, number, key,
    CASE WHEN sees_hidden OR id < in_play_from OR kind != 'input' THEN body
        WHEN type IN ('Booted', 'Reconfigured', 'Bet') THEN body
        WHEN type IN ('Action', 'Correct')
            THEN regexp_replace(body, ',"(card|player|banker)":("[^"]*"|\[[^]]*\])', '', 'g')
        ELSE substring(body FROM '^\{"at":\[[-0-9,]*\]') || '}' END AS body,
    CASE WHEN sees_hidden OR id < in_play_from THEN hash END AS hash
FROM stored_records JOIN tables ON name = table_name
WHERE sees_hidden OR id < in_play_from OR kind != 'note'
    OR type IN ('carried', 'handover', 'picture', 'refused', 'declined');

CREATE VIEW landmarks WITH (security_barrier) AS
SELECT * FROM stored_landmarks WHERE table_name = ANY (ARRAY(SELECT name FROM tables));

CREATE VIEW withdrawn WITH (security_barrier) AS
SELECT * FROM stored_withdrawn WHERE table_name = ANY (ARRAY(SELECT name FROM tables));

-- Holding. Each call is a whole transaction, so a machine that freezes holds no lock.

CREATE TYPE standing AS (
    epoch bigint, holder text, expired boolean, last_id bigint, last_hash bytea,
    joined_at bigint, sent bigint, scanner bytea, spare text
);

CREATE FUNCTION may_run(wanted text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM FROM access JOIN pg_roles ON rolname = role
    WHERE trusted AND coalesce(table_name, wanted) = wanted
        AND pg_has_role(session_user, pg_roles.oid, 'member');
    RETURN FOUND;
END $$;

CREATE FUNCTION check_access(wanted text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT may_run(wanted) THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'the role %s may not run table %s; see `tableside studio add-table`',
            session_user, wanted);
    END IF;
END $$;

CREATE FUNCTION standing_of(hold holds) RETURNS standing LANGUAGE plpgsql AS $$
BEGIN
    RETURN (hold.epoch, hold.holder, hold.expires < clock_timestamp(), hold.last_id,
        hold.last_hash, hold.joined_at, hold.sent, hold.scanner,
        coalesce((SELECT spare FROM spares WHERE table_name = hold.name AND spare != hold.holder
            AND seen > now() - interval '5 s'), ''));
END $$;

-- A spare's question. It writes, so that a spare notices when commits hang, as the holder does.
CREATE FUNCTION look(wanted text, me text) RETURNS standing
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM check_access(wanted);
    IF NOT EXISTS (SELECT FROM holds WHERE name = wanted) THEN
        INSERT INTO holds (name) VALUES (wanted) ON CONFLICT DO NOTHING;
    END IF;
    IF NOT EXISTS (SELECT FROM spares WHERE table_name = wanted AND seen > now() - interval '1 s')
    THEN
        INSERT INTO spares VALUES (wanted, me, now())
        ON CONFLICT (table_name) DO UPDATE SET spare = me, seen = now();
    END IF;
    RETURN (SELECT standing_of(holds) FROM holds WHERE name = wanted);
END $$;

-- `seen` is the epoch that the asker last knew of, and `own_last` its journal's last record.
CREATE FUNCTION take(wanted text, me text, seen bigint, own_last bigint, lease_ms integer)
RETURNS standing LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM check_access(wanted);
    INSERT INTO holds (name) VALUES (wanted) ON CONFLICT DO NOTHING;
    UPDATE holds SET epoch = epoch + 1, holder = me,
        expires = clock_timestamp() + lease_ms * interval '1 ms',
        joined_at = CASE epoch WHEN 0 THEN own_last ELSE joined_at END
    WHERE name = wanted AND own_last >= joined_at
        AND (holder = me OR (epoch = seen AND expires < clock_timestamp()));
    RETURN (SELECT standing_of(holds) FROM holds WHERE name = wanted);
END $$;

-- Renews the lease, and adds the records if they follow the last. With a `lease_ms` of 0 it gives
-- the table up. It always writes: a row that is merely found may not have reached the standby.
CREATE FUNCTION copy(
    wanted text, me text, my_epoch bigint, lease_ms integer, after bigint, after_hash bytea,
    new_records json, new_landmarks json, new_withdrawn json,
    new_in_play_from bigint, new_sent bigint, new_scanner bytea
) RETURNS standing LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    hold holds;
    added bigint := json_array_length(new_records);
BEGIN
    PERFORM check_access(wanted);
    SELECT * INTO hold FROM holds WHERE name = wanted FOR UPDATE;
    IF NOT FOUND THEN
        RETURN look(wanted, me);
    ELSIF hold.epoch != my_epoch OR hold.holder != me THEN
        RETURN standing_of(hold);
    END IF;
    IF hold.last_id = after AND hold.last_hash = after_hash THEN
        IF added > 0 THEN
            INSERT INTO stored_records
            SELECT wanted, after + place, r->>0, r->>1, (r->>2)::bigint, (r->>3)::bigint,
                (r->>4)::bigint, r->>5, r->>6, decode(r->>7, 'hex')
            FROM json_array_elements(new_records) WITH ORDINALITY AS given(r, place);
            hold.last_id := after + added;
            hold.last_hash := decode(new_records->-1->>7, 'hex');
        END IF;
        IF new_landmarks IS NOT NULL THEN
            INSERT INTO stored_landmarks
            SELECT wanted, (r->>0)::bigint, r->>1, (r->>2)::bigint, (r->>3)::bigint, r->>4, r->>5
            FROM json_array_elements(new_landmarks) AS r;
        END IF;
        IF new_withdrawn IS NOT NULL THEN
            INSERT INTO stored_withdrawn SELECT wanted, (r->>0)::bigint, (r->>1)::bigint
            FROM json_array_elements(new_withdrawn) AS r ON CONFLICT DO NOTHING;
        END IF;
        hold.in_play_from := coalesce(new_in_play_from, hold.in_play_from);
        hold.sent := least(new_sent, hold.last_id);
        hold.scanner := new_scanner;
    END IF;
    UPDATE holds SET holder = CASE lease_ms WHEN 0 THEN '' ELSE me END,
        expires = clock_timestamp() + lease_ms * interval '1 ms',
        last_id = hold.last_id, last_hash = hold.last_hash, in_play_from = hold.in_play_from,
        sent = hold.sent, scanner = hold.scanner
    WHERE name = wanted RETURNING * INTO hold;
    RETURN standing_of(hold);
END $$;

REVOKE ALL ON FUNCTION refuse_change, check_access, standing_of FROM PUBLIC;
GRANT SELECT ON version, day, tables, records, landmarks, withdrawn TO PUBLIC;
GRANT USAGE ON SCHEMA tableside TO PUBLIC;
