// Finds the register tiles that the cost model likes best, among those that the
// vectorizer will accept.

#ifndef MULTIRAMP_PASSES_SCHEDULE_REQUESTS_TILESEARCH_H
#define MULTIRAMP_PASSES_SCHEDULE_REQUESTS_TILESEARCH_H

#include "passes/Schedule/Requests/CostModel.h"

namespace multiramp::schedule {

struct TileChoice {
  Tile tile;
  Estimate estimate;
};

class TileSearch {
public:
  struct Options {

    /// The code rarely runs, so a tile is one register.
    bool isCold = false;
    bool mayPack = false;
    /// If set, every tile has so many lanes along one loop.
    int64_t lanes = 0;
  };

  TileSearch(Nest &nest, const Machine &machine, Options options);

  const CostModel &getModel() const { return model; }
  /// The tiles for the whole nest. No two share a loop, and none shares one
  /// with a request.
  llvm::SmallVector<TileChoice> findTiles();
  /// Why `loop` cannot have lanes; empty if it can.
  llvm::StringRef findObstacle(const ModelLoop &loop);

private:
  struct Plan {
    double cycles;
    llvm::SmallVector<TileChoice> tiles;
  };
  struct Legality {
    /// 1 if it cannot have lanes.
    int64_t maxLanes;
    llvm::StringRef obstacle = {};
  };

  Plan planLoop(const ModelLoop &loop);
  void addCandidates(const ModelLoop &root, const ModelLoop &columns,
                     const ModelLoop *rows,
                     llvm::SmallVectorImpl<TileChoice> &all);
  void addPlanes(const ModelLoop &planes,
                 llvm::SmallVectorImpl<TileChoice> &all);
  Legality judge(const ModelLoop &loop);
  int64_t maxLanesOf(const ModelLoop &loop);
  bool isLegal(const Tile &tile);

  Nest &nest;
  Options options;
  CostModel model;
  llvm::SmallVector<MemoryAccess, 0> accesses;
  llvm::DenseMap<const ModelLoop *, Legality> legalities;
};

/// Whether `loop` only runs nests that are scheduled each on its own: it is
/// over tiles or blocks, or over more nests than a register tile could serve.
bool holdsOtherNests(mlir::scf::ForOp loop);

/// Writes `choice` on its loops as requests.
void requestTile(const TileChoice &choice, bool isPrivate);

} // namespace multiramp::schedule

#endif // MULTIRAMP_PASSES_SCHEDULE_REQUESTS_TILESEARCH_H
