/* An Oclgrind plugin that counts the bytes which warps use, and the bytes of the sectors which they
 * touch to get them. It prints one JSON object for each launch. */
#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <mutex>
#include <stack>
#include <tuple>
#include <vector>

#include <llvm/IR/DerivedTypes.h>
#include <llvm/IR/Instructions.h>
#include <oclgrind/Context.h>
#include <oclgrind/Kernel.h>
#include <oclgrind/KernelInvocation.h>
#include <oclgrind/Memory.h>
#include <oclgrind/Plugin.h>
#include <oclgrind/WorkGroup.h>
#include <oclgrind/WorkItem.h>

namespace {
using namespace oclgrind;

constexpr size_t WARP_SIZE = 32, SECTOR_BYTES = 32;
constexpr size_t WIDEST_BYTES = 16; /* a GPU takes several instructions to move more */

enum Direction { LOAD, STORE, DIRECTIONS };

struct Traffic {
    uint64_t used = 0, touched = 0;
    uint64_t moved = 0, moved_wide = 0; /* as each item sees it, with repeats */
};

/* For each sector that one execution by a warp touches, a bit for each byte that it uses. */
using Request = std::map<size_t, uint32_t>;

/* Oclgrind runs each item up to its next barrier before it starts another. So the executions are
 * numbered for each item, and those with the same number make one request. */
struct History {
    std::array<size_t, WARP_SIZE> executions{};
    std::vector<Request> requests;
};

/* An instruction as it would be after inlining and splitting, in one warp. */
struct Site {
    Direction direction;
    size_t warp, piece;
    const llvm::Instruction *instruction;
    std::stack<const llvm::Instruction *> callers;

    bool operator<(const Site &other) const {
        return std::tie(direction, warp, piece, instruction, callers) <
               std::tie(other.direction, other.warp, other.piece, other.instruction, other.callers);
    }
};

/* A group stays on one thread from its beginning to its end. */
struct Group {
    std::map<Site, History> sites;
    std::array<Traffic, DIRECTIONS> traffic;
};
thread_local Group group;

size_t number_in_group(const WorkItem *item) {
    Size3 place = item->getLocalID(), size = item->getWorkGroup()->getGroupSize();
    return place.x + size.x * (place.y + size.y * place.z);
}

/* Oclgrind keeps constant memory in its global memory, but a GPU has a cache apart for it. */
bool reads_constant(const llvm::Instruction *instruction) {
    return std::any_of(instruction->op_begin(), instruction->op_end(), [](const llvm::Use &use) {
        const llvm::Type *type = use->getType();
        return type->isPointerTy() && type->getPointerAddressSpace() == AddrSpaceConstant;
    });
}

/* A GPU lays images out in tiles of its own, so Oclgrind's addresses say nothing about them. */
bool uses_image(const llvm::Instruction *instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(instruction);
    const llvm::Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && callee->getName().contains("ocl_image");
}

bool is_counted(const Memory *memory, const WorkItem *item) {
    const llvm::Instruction *instruction = item->getCurrentInstruction();
    return memory->getAddressSpace() == AddrSpaceGlobal && !reads_constant(instruction) &&
           !uses_image(instruction);
}

void add_to_request(History &history, size_t lane, size_t address, size_t bytes) {
    size_t execution = history.executions[lane]++;
    if (execution == history.requests.size())
        history.requests.emplace_back();
    for (size_t byte = address; byte < address + bytes; byte++)
        history.requests[execution][byte / SECTOR_BYTES] |= 1u << byte % SECTOR_BYTES;
}

void record(Direction direction, const WorkItem *item, size_t address, size_t bytes) {
    size_t number = number_in_group(item);
    Site site{direction, number / WARP_SIZE, 0, item->getCurrentInstruction(),
              item->getCallStack()};
    for (size_t done = 0; done < bytes; done += WIDEST_BYTES, site.piece++) {
        size_t piece_bytes = std::min(WIDEST_BYTES, bytes - done);
        add_to_request(group.sites[site], number % WARP_SIZE, address + done, piece_bytes);
        group.traffic[direction].moved += piece_bytes;
        if (piece_bytes == WIDEST_BYTES && address % WIDEST_BYTES == 0)
            group.traffic[direction].moved_wide += piece_bytes;
    }
}

/* At a barrier a warp's items are in step again, whatever some of them have skipped. */
void count_requests() {
    for (const auto &[site, history] : group.sites)
        for (const Request &request : history.requests)
            for (const auto &[sector, bytes] : request) {
                group.traffic[site.direction].used += __builtin_popcount(bytes);
                group.traffic[site.direction].touched += SECTOR_BYTES;
            }
    group.sites.clear();
}

void print(const char *name, const Traffic &traffic) {
    printf(", \"%s\": {\"used\": %" PRIu64 ", \"touched\": %" PRIu64 ", \"moved\": %" PRIu64
           ", \"moved_wide\": %" PRIu64 "}",
           name, traffic.used, traffic.touched, traffic.moved, traffic.moved_wide);
}

class SectorCounter : public Plugin {
  public:
    using Plugin::memoryLoad;
    using Plugin::memoryStore;
    using Plugin::Plugin;

    void memoryLoad(const Memory *memory, const WorkItem *item, size_t address,
                    size_t bytes) override {
        if (is_counted(memory, item))
            record(LOAD, item, address, bytes);
    }

    void memoryStore(const Memory *memory, const WorkItem *item, size_t address, size_t bytes,
                     const uint8_t *) override {
        if (is_counted(memory, item))
            record(STORE, item, address, bytes);
    }

    void workGroupBarrier(const WorkGroup *, uint32_t) override {
        count_requests();
    }

    void workGroupComplete(const WorkGroup *) override {
        count_requests();
        std::lock_guard<std::mutex> guard(lock);
        for (Direction direction : {LOAD, STORE}) {
            launch[direction].used += group.traffic[direction].used;
            launch[direction].touched += group.traffic[direction].touched;
            launch[direction].moved += group.traffic[direction].moved;
            launch[direction].moved_wide += group.traffic[direction].moved_wide;
        }
        group.traffic = {};
    }

    void kernelEnd(const KernelInvocation *invocation) override {
        printf("{\"kernel\": \"%s\"", invocation->getKernel()->getName().c_str());
        print("load", launch[LOAD]);
        print("store", launch[STORE]);
        puts("}");
        launch = {};
    }

  private:
    std::mutex lock;
    std::array<Traffic, DIRECTIONS> launch;
};

std::map<const Context *, SectorCounter> counters;
} // namespace

extern "C" void initializePlugins(Context *context) {
    context->registerPlugin(&counters.try_emplace(context, context).first->second);
}

extern "C" void releasePlugins(Context *context) {
    context->unregisterPlugin(&counters.at(context));
    counters.erase(context);
}
