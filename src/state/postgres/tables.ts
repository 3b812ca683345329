/** The SQL that makes what servers share, as part of the schema's first version. */
export const STATE_TABLES = `
create table toolclad.replicas (
  id text primary key,
  public_key text not null,
  seen_at timestamptz not null
);

-- Messages live for moments, so they are kept out of the write-ahead log.
create unlogged table toolclad.messages (
  id bigint generated always as identity,
  recipient text not null,
  sender_key text not null,
  body bytea not null,
  sent_at timestamptz not null default now(),
  primary key (recipient, id)
);

create table toolclad.records (
  kind text not null,
  key text not null,
  owner text not null,
  value text not null,
  bytes bigint not null,
  expires_at timestamptz not null,
  primary key (kind, key)
);
create index on toolclad.records (kind, owner);

create table toolclad.blocks (
  kind text not null,
  key text not null,
  position integer not null,
  data bytea not null,
  primary key (kind, key, position),
  foreign key (kind, key) references toolclad.records on delete cascade
);

create table toolclad.starts (
  name text not null,
  number bigint not null,
  call text not null,
  at timestamptz not null,
  primary key (name, number)
);

create table toolclad.leases (
  name text not null,
  id text not null,
  expires_at timestamptz not null,
  primary key (name, id)
);
create index on toolclad.leases (id);

-- Always in the same order, so that two transactions never each hold what the other waits for.
create function toolclad.take_turn(names text[]) returns void language sql as $$
  select pg_advisory_xact_lock(key)
  from (select distinct hashtextextended('toolclad ' || name, 0) as key
        from unnest(names) as name order by 1) as keys
$$;

-- Gives the first limit that is reached, if any. Otherwise it counts the call, unless that is null.
create function toolclad.count_call(names text[], limits bigint[], call_id text)
returns table (reached integer, wait_ms float8) language plpgsql as $$
declare
  last bigint;
  lasts bigint[] := '{}';
begin
  perform toolclad.take_turn(names);
  for i in 1 .. cardinality(names) loop
    select coalesce(max(number), 0) into last from toolclad.starts where name = names[i];
    lasts[i] := last;
    select 60000 - 1000 * extract(epoch from clock_timestamp() - at) into wait_ms
    from toolclad.starts where name = names[i] and number = last + 1 - limits[i];
    if wait_ms > 0 or limits[i] < 1 then
      reached := i - 1;
      return next;
      return;
    end if;
  end loop;
  insert into toolclad.starts
  select name, number + 1, call_id, clock_timestamp()
  from unnest(names, lasts) as counted (name, number) where call_id is not null;
end $$;

-- Takes a place under every one of the names, or under none.
create function toolclad.take_lease(
  names text[], limits bigint[], lease_id text, seconds float8, spare_expired boolean
) returns boolean language plpgsql as $$
begin
  perform toolclad.take_turn(names);
  delete from toolclad.leases
  where name = any (names) and expires_at < clock_timestamp() and not spare_expired;
  for i in 1 .. cardinality(names) loop
    if (select count(*) from toolclad.leases where name = names[i]) >= limits[i] then
      return false;
    end if;
  end loop;
  insert into toolclad.leases
  select name, lease_id, clock_timestamp() + make_interval(secs => seconds)
  from unnest(names) as name;
  return true;
end $$;
`;
