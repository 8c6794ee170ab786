#include "lib/IR/Copies.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace multiramp;

static constexpr StringLiteral placesName = "mr.copies";

LogicalResult multiramp::verifyCopyMessages(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  auto rows = op->getAttrOfType<ArrayAttr>(copyMessagesAttrName);
  auto isRow = [](Attribute attribute) {
    auto row = dyn_cast<ArrayAttr>(attribute);
    return row && !row.empty() && llvm::all_of(row, llvm::IsaPred<StringAttr>);
  };
  if (function && function.getNumArguments() > 0 &&
      function.getArgumentTypes().front().isIndex() && rows &&
      llvm::all_of(rows, isRow))
    return success();
  return op->emitError() << "'" << copyMessagesAttrName
                         << "' must be lists of strings, on a function that "
                            "takes an index first";
}

ArrayAttr multiramp::findMessagesOfCopies(CheckOp check) {
  auto rows =
      check->getParentOfType<FunctionOpInterface>()->getAttrOfType<ArrayAttr>(
          copyMessagesAttrName);
  if (rows)
    for (auto row : rows.getAsRange<ArrayAttr>())
      if (row[0] == check.getMessageAttr())
        return row;
  return {};
}

Value multiramp::getCopyNumber(CheckOp check) {
  return check->getParentOfType<FunctionOpInterface>().getArgument(0);
}

Location multiramp::locateCopies(ArrayRef<Attribute> places) {
  Location first = cast<LocationAttr>(places.front());
  Builder b(first.getContext());
  auto metadata =
      b.getDictionaryAttr(b.getNamedAttr(placesName, b.getArrayAttr(places)));
  return FusedLoc::get(b.getContext(), first, metadata);
}

/// Empty for an ordinary location.
static ArrayRef<Attribute> findPlaces(Location loc) {
  auto fused = loc->findInstanceOf<FusedLocWith<DictionaryAttr>>();
  ArrayAttr places =
      fused ? fused.getMetadata().getAs<ArrayAttr>(placesName) : nullptr;
  return places ? places.getValue() : ArrayRef<Attribute>();
}

size_t multiramp::countCopies(Location loc) {
  return std::max<size_t>(findPlaces(loc).size(), 1);
}

Location multiramp::getCopyLocation(Location loc, size_t copy) {
  ArrayRef<Attribute> places = findPlaces(loc);
  if (copy >= places.size() || !isa<LocationAttr>(places[copy]))
    return loc;
  return cast<LocationAttr>(places[copy]);
}

std::string multiramp::formatPosition(Location loc) {
  SmallVector<std::string> positions;
  for (size_t copy : llvm::seq(countCopies(loc))) {
    auto place = getCopyLocation(loc, copy)->findInstanceOf<FileLineColLoc>();
    if (!place)
      return "";
    positions.push_back(llvm::utostr(place.getLine()) + ":" +
                        llvm::utostr(place.getColumn()));
  }
  return llvm::join(positions, "|");
}

std::string multiramp::pickPositions(StringRef text, size_t copy) {
  auto isInList = [](char c) {
    return llvm::isDigit(c) || c == ':' || c == '|';
  };
  std::string picked;
  while (!text.empty()) {
    StringRef words = text.take_until(llvm::isDigit);
    StringRef list = text.substr(words.size()).take_while(isInList).rtrim(":|");
    text = text.substr(words.size() + list.size());
    for (size_t n = 0; n < copy && list.contains('|'); ++n)
      list = list.split('|').second;
    (picked += words) += list.split('|').first;
  }
  return picked;
}
