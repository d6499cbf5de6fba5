/* Plans the `winograd` variant on a CPU, cl_kernels/gemm/winograd/cpu.cl: decides whether it pays,
 * and deals out its tiles of 4x4 outputs to work-items. */
#include "ops/gemm/cpu_patch.h"
#include "ops/gemm/variants.h"
#include "ops/gemm/winograd/variant.h"

/* A filter's side, a tile's side, and the 6 * 6 points that each is transformed into, as in
 * cl_kernels/gemm/winograd/cpu_transforms.cl. */
enum { TAPS = 3, TILE = 4, SQUARE = 36, VECTOR_BYTES = WEFT_LANES * sizeof(float) };
enum { MOST_TILES = 24, MOST_LOCAL_BYTES = 512 << 10, ITEMS_PER_UNIT = 4 };
enum { CORE_CACHE_BYTES = 1 << 20 }; /* a usual size of an L2 cache */

/* The vectors that the inputs of one point take. */
static int64_t input_vectors(const product_args *args) {
    return args->z.taps * weft_divide_up(args->channels, WEFT_LANES);
}

/* Whether Winograd's method is estimated to cost under 80% of a direct convolution, in vector
 * multiplications. Layouts are left out, so that they can't change the method and with it the
 * rounding. */
static bool pays(const weft_problem *problem, const product_args *args, int64_t tiles) {
    /* The costs of transforming a tile, and of fetching and of packing one transformed weight. */
    const double transform = 600, fetch = 8, pack = 12;
    double vectors = (double)weft_product_vectors(args);
    double weights = (double)weft_winograd_depth(args) * vectors;
    double direct = (double)weft_product_rows(args) * TAPS * TAPS * weights;
    double transforms = transform * ((double)input_vectors(args) + vectors);
    double once = SQUARE * weights * (problem->are_weights_constant ? fetch : fetch + pack);
    return (double)tiles * (SQUARE * weights + transforms) + once < 0.8 * direct;
}

/* Returns the number of work-items, or 0 if local memory is too small. Each work-item reads all the
 * weights of its panels (ranges of N as wide as the register tile), so it takes as many tiles as
 * local memory holds, unless some compute units would then be idle. */
static int64_t cut_into_items(const weft_problem *problem, weft_register_tile tile,
                              int64_t local_vectors, patch_args *patches) {
    const product_args *args = &patches->product;
    int64_t tiles = weft_patch_count(patches);
    int64_t wanted = weft_problem_cpu_items(problem, ITEMS_PER_UNIT);
    int64_t tile_vectors = tile.vectors + input_vectors(args);
    /* For each point, local memory holds `tile_vectors` for each tile, and two spare vectors.
     * `fitting` counts register tiles, of `tile.rows` tiles each. */
    int64_t fitting = weft_min((local_vectors / SQUARE - 2) / tile_vectors,
                               WEFT_KNOB(problem, "tiles", MOST_TILES, 8, 12, 16, 24)) /
                      tile.rows;
    if (fitting < 1)
        return 0;
    int64_t taken = weft_clamp(tiles / wanted / tile.rows, 1, fitting);
    /* Weights that a core's own cache can't keep take longer to read again than to multiply by a
     * few tiles, so then each core gets all its tiles at once, if they fit. */
    int64_t units = weft_problem_cpu_items(problem, 1),
            share = weft_divide_up(tiles, units * tile.rows);
    int64_t weight_vectors = SQUARE * weft_winograd_depth(args) * weft_product_vectors(args);
    if (weight_vectors > CORE_CACHE_BYTES / VECTOR_BYTES && share <= fitting) {
        taken = share;
        wanted = units;
    }
    patches->item_tiles = (int)(taken * tile.rows);
    int64_t blocks = weft_divide_up(tiles, patches->item_tiles);
    int64_t panels = weft_divide_up(weft_product_vectors(args), tile.vectors);
    int64_t items_per_block = weft_min(weft_divide_up(wanted, blocks), panels);
    patches->item_panels = (int)weft_divide_up(panels, items_per_block);
    patches->items_per_block = (int)weft_divide_up(panels, patches->item_panels);
    return blocks * patches->items_per_block;
}

static patch_args in_tiles(product_args args) {
    return (patch_args){args, weft_lattice_in_strips(&args.y, TILE),
                        weft_lattice_in_strips(&args.x, TILE)};
}

bool weft_winograd_plan_cpu(const weft_problem *problem, weft_launch *launch) {
    weft_product product;
    const product_args *args = &product.args;
    if (!weft_product_for_patches(problem, &product) || !weft_winograd_suits(&product))
        return false;
    patch_args patches = in_tiles(*args),
               typical = in_tiles(weft_product_on_typical_picture(&product));
    int64_t tiles = weft_patch_count(&patches), vectors = weft_product_vectors(args);
    int64_t inputs = input_vectors(args);
    /* After the transformed weights comes a vector for each 16 input and each 16 output channels.
     * The packing kernel has a work-item for each of those too. */
    int64_t packed_vectors = vectors * SQUARE * weft_winograd_depth(args) + inputs + vectors;
    if (tiles > INT32_MAX / vectors || packed_vectors > INT32_MAX ||
        (!problem->is_forced && !pays(problem, &typical.product, weft_patch_count(&typical))))
        return false;
    weft_register_tile tile = weft_register_tile_for(&product, weft_patch_count(&typical));
    int64_t local_vectors =
        weft_min((int64_t)problem->device->local_bytes, MOST_LOCAL_BYTES) / VECTOR_BYTES;
    int64_t items = cut_into_items(problem, tile, local_vectors, &patches);
    if (items == 0)
        return false;
    weft_product_set_cpu_pack_kernel(&product, "gemm/winograd/cpu_pack_weights",
                                     vectors * inputs + inputs + vectors,
                                     packed_vectors * VECTOR_BYTES, launch);
    launch->reads_unpacked_too = true; /* for the tiles that it computes as plain sums */
    weft_product_add_cpu_options(&product, tile, 1U << OPERAND_X, launch);
    weft_text_add(&launch->options, " -DMOST_TILES=%d -DLOCAL_VECTORS=%d", MOST_TILES,
                  (int)local_vectors);
    patches.product = *args; /* again, since its `numbers` have just been filled in */
    weft_launch_set(launch, "gemm/winograd/cpu", items, 1);
    WEFT_LAUNCH_SET_ARGS(launch, patches);
    return true;
}
