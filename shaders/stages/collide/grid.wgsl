// The broad phase: a hashed grid of ragdolls. Each is in the bucket of its centre's cell, and a cell is as wide as the
// widest bounds in it, so a search visits at most three cells along each axis. Rigs of very different sizes have grids
// of their own, one for each size class, which share the buckets.
//
// Solid ragdolls cannot overfill a cell, but newcomers can, since they may be inside each other. So they have buckets
// of their own, which also add up how full they are. No one searches a swamped bucket, and those in it slide apart.

// The words of a newcomers' bucket. The second filling is under another hash, and rules out a chance neighbour in the
// table.
const BUCKET_FIRST: u32 = 0u;
const BUCKET_FILLING: u32 = 1u;
const BUCKET_SECOND_FILLING: u32 = 2u;

fn grid_cell(point: vec3f, reach: f32) -> vec3u {
    return vec3u(clamp(floor(point / (CELL_SHAPE * reach) + 0.25), vec3f(-8e6), vec3f(8e6)) + 8e6);
}

fn cell_hash(cell: vec3u, reach: f32) -> u32 {
    let hash = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u + cell.z * 0xc2b2ae3du + bitcast<u32>(reach);
    return hash ^ (hash >> 15u);
}

fn own_cell_hash(ragdoll: u32) -> u32 {
    return cell_hash(grid_cell(load_origin(ragdoll).point + load_bounds(ragdoll).center, pool.reach), pool.reach);
}

fn newcomers_bucket(hash: u32) -> u32 {
    return params.newcomers + (hash & params.newcomers_mask) * NEWCOMERS_BUCKET_WORDS;
}

fn second_filling(hash: u32) -> u32 {
    return newcomers_bucket((hash * 0x27d4eb2fu) >> 10u) + BUCKET_SECOND_FILLING;
}

fn is_newcomer(status: Status) -> bool {
    return is_simulated(status) & has(status.flags, FRESH | GHOST);
}

fn enter_grid(ragdoll: u32, status: Status) {
    let hash = own_cell_hash(ragdoll);
    var bucket = params.grid + (hash & params.grid_mask);
    if is_newcomer(status) {
        let cell = CELL_SHAPE * pool.reach;
        let share = read_rig_info(pool.rig).volume / (cell.x * cell.y * cell.z * SWAMPING_SHARE)
            * select(1.0, GHOST_FILLING, has(status.flags, GHOST));
        let filling = u32(min(share, 1.0 / FEWEST_SWAMPING) * f32(SWAMPED)) + 1u;
        bucket = newcomers_bucket(hash) + BUCKET_FIRST;
        atomic_add(newcomers_bucket(hash) + BUCKET_FILLING, filling);
        atomic_add(second_filling(hash), filling);
        set_atomic_word(ATOMIC_HAS_NEWCOMERS, 1u);
    }
    set_atomic_word(slot_word(status.slot, SLOT_NEXT), atomic_exchange(bucket, status.slot + 1u));
    set_atomic_word(slot_word(status.slot, SLOT_RAGDOLL), ragdoll);
    set_atomic_word(slot_word(status.slot, SLOT_REACH), bitcast<u32>(pool.reach));
}

// Finds each simulated ragdoll's neighbours, and puts every ragdoll that is awake on a list. One lane for every slot.
fn stage_neighbours(ragdoll: u32, unused: i32) {
    if pass_mode() == PASS_WAKING {
        if !has(load_status(ragdoll).flags, DISTURBS) { return; }
        change_flags(ragdoll, 0u, DISTURBS);
    } else if !is_to_be_solved(ragdoll) {
        return;
    }
    let count = search_around(ragdoll, 0u, 1u);
    if pass_mode() != PASS_WAKING { enlist_for_solving(ragdoll, count); }
}

fn pending_calls(slot: u32) -> u32 {
    return atomic_word(slot_word(slot, SLOT_CALLS));
}

// This also wakes a sleeper that has been called, and lists a ragdoll that is kinematic.
fn is_to_be_solved(ragdoll: u32) -> bool {
    let status = load_status(ragdoll);
    if status.mode == MODE_EMPTY { return false; }
    if has(status.flags, ASLEEP) {
        if !has(pending_calls(status.slot), CALL_WAKE | CALL_TUGGED) { return false; }
        wake(ragdoll);
    }
    if !is_simulated(status) { enlist(ragdoll, LIST_KINEMATIC, false); }
    return is_simulated(status);
}

fn enlist_for_solving(ragdoll: u32, neighbour_count: u32) {
    let status = load_status(ragdoll);
    set_atomic_word(slot_word(status.slot, SLOT_NEIGHBOUR_COUNT), neighbour_count);
    atomic_add(ATOMIC_SOLVED, 1u);
    let is_crowded = (neighbour_count | holding_of(status.slot).count) > 0u;
    enlist(ragdoll, select(LIST_FULL, LIST_CHEAP, has(status.flags, FAR)), is_crowded);
}

// What a search looks for. The invocations that share it take every `searchers`th cell, which is a power of two.
struct Search {
    slot: u32,
    origin: Origin,
    bounds: Bounds,
    // See `warning_travel`.
    warning: vec3f,
    share: u32,
    searchers: u32,
}

// Returns how many neighbours it has listed.
fn search_around(ragdoll: u32, share: u32, searchers: u32) -> u32 {
    if !enabled(OPTION_CROWD_CONTACT) { return 0u; }
    let status = load_status(ragdoll);
    var search = Search(status.slot, load_origin(ragdoll), load_bounds(ragdoll), vec3f(), share, searchers);
    if pass_mode() != PASS_WAKING { search.warning = warning_travel(ragdoll); }
    if pass_mode() == PASS_WAKING {
        let sphere = load_wake_sphere(ragdoll);
        search.origin = Origin(floor(sphere.center), NOTHING);
        search.bounds = Bounds(sphere.center - search.origin.point, 0u, vec3f(sphere.radius));
    } else if is_newcomer(status) {
        let hash = own_cell_hash(ragdoll);
        if min(atomic_word(newcomers_bucket(hash) + BUCKET_FILLING), atomic_word(second_filling(hash))) > SWAMPED {
            atomic_or(slot_word(status.slot, SLOT_CALLS), CALL_SWAMPED);
            return 0u;
        }
    }
    let has_newcomers = atomic_word(ATOMIC_HAS_NEWCOMERS) != 0u;
    var count = 0u;
    for (var size_class = 0; size_class < params.size_class_count; size_class++) {
        let reach = read_size_class(params.size_classes + size_class * SIZE_CLASS_ROWS).reach;
        for (var kind = 0; kind < 2; kind++) {
            if (kind == 0) | has_newcomers { count = search_grid(search, reach, kind == 1, count); }
        }
    }
    return count;
}

// The first slot in a bucket plus one, or 0.
fn first_entry(hash: u32, of_newcomers: bool) -> u32 {
    if !of_newcomers { return atomic_word(params.grid + (hash & params.grid_mask)); }
    let bucket = newcomers_bucket(hash);
    return select(atomic_word(bucket + BUCKET_FIRST), 0u, atomic_word(bucket + BUCKET_FILLING) > SWAMPED);
}

// The overlap test gives the same answer from either side, so two moving ragdolls find each other or neither does.
fn search_grid(search: Search, reach: f32, of_newcomers: bool, found: u32) -> u32 {
    let center = search.origin.point + search.bounds.center;
    // The extra covers the rounding of world coordinates far from the origin.
    let range = search.bounds.half + reach + 3e-7 * abs(center);
    var low = grid_cell(center - range + min(search.warning, vec3f()), reach);
    var high = grid_cell(center + range + max(search.warning, vec3f()), reach);
    // A giant may cover more cells than there are buckets. It then goes through the buckets instead.
    let cells = vec3f(high - low + vec3u(1u));
    let last_bucket = select(params.grid_mask, params.newcomers_mask, of_newcomers);
    let scans = cells.x * cells.y * cells.z > f32(last_bucket + 1u);
    low = select(low, vec3u(), scans);
    high = select(high, vec3u(last_bucket, 0u, 0u), scans);

    var count = found;
    // One step before the first cell.
    var cell = low - vec3u(1u, 0u, 0u);
    var visited = 0u;
    var entry = 0u;
    loop {
        // Every lane first moves on to a cell that has an entry left, so that no lane waits for another's fuller cell.
        while (entry == 0u) & any(cell != high) {
            let ends_row = cell.x == high.x;
            let ends_layer = ends_row & (cell.y == high.y);
            cell = vec3u(
                select(cell.x + 1u, low.x, ends_row),
                select(cell.y + u32(ends_row), low.y, ends_layer),
                cell.z + u32(ends_layer),
            );
            if (visited & (search.searchers - 1u)) == search.share {
                entry = first_entry(select(cell_hash(cell, reach), cell.x, scans), of_newcomers);
            }
            visited += 1u;
        }
        if entry == 0u { break; }
        let slot = entry - 1u;
        entry = atomic_word(slot_word(slot, SLOT_NEXT));
        let other = atomic_word(slot_word(slot, SLOT_RAGDOLL));
        let other_origin = load_origin(other);
        let other_bounds = load_bounds(other);
        let between = from_origin(search.origin.point, other_origin.point, other_bounds.center - search.bounds.center);
        let half = search.bounds.half + other_bounds.half;
        var meets = boxes_overlap(between, half);
        if !meets & boxes_overlap(between - 0.5 * search.warning, half + 0.5 * abs(search.warning)) {
            meets = needs_warning(other);
        }
        if !meets | !layers_meet(search.origin.layers, other_origin.layers) | (slot == search.slot) { continue; }
        if enabled(OPTION_HOLDS) {
            if are_family(slot, search.slot) { continue; }
        }
        // Cells may share a bucket; only the visit to its own cell counts.
        let is_here = scans | all(grid_cell(other_origin.point + other_bounds.center, reach) == cell);
        if !is_here | (atomic_word(slot_word(slot, SLOT_REACH)) != bitcast<u32>(reach)) { continue; }
        if pass_mode() == PASS_WAKING {
            atomic_or(slot_word(slot, SLOT_CALLS), CALL_WAKE);
        } else {
            let distance = u32(min(length(between) / pool.reach * 256.0, 1023.0));
            count = add_neighbour(search.slot, count, (distance << SLOT_BITS) | slot);
        }
    }
    return count;
}

// Keeps the list sorted, nearest first, so that neither its order nor what falls off it depends on the order of a
// bucket. Returns its new length.
fn add_neighbour(own_slot: u32, count: u32, entry: u32) -> u32 {
    insert_sorted(slot_word(own_slot, SLOT_NEIGHBOURS), count, entry);
    if count == MAX_NEIGHBOURS { atomic_add(ATOMIC_DROPPED_CONTACTS, 1u); }
    return min(count + 1u, MAX_NEIGHBOURS);
}

// The address of a ragdoll's `index`th nearest neighbour, and its slot.
fn neighbour(own_slot: u32, index: u32) -> vec2u {
    let slot = atomic_word(slot_word(own_slot, SLOT_NEIGHBOURS) + index) & ((1u << SLOT_BITS) - 1u);
    return vec2u(atomic_word(slot_word(slot, SLOT_RAGDOLL)), slot);
}
