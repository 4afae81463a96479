#pragma once

#include <cstdint>

#include "onnx/format/field_reader.h"

// The fields of onnx.proto that bbc reads or writes.
namespace bbc::core::tags {

inline constexpr std::uint32_t kModelIrVersion = VarintTag(1);
inline constexpr std::uint32_t kModelProducer = BytesTag(2);
inline constexpr std::uint32_t kModelGraph = BytesTag(7);
inline constexpr std::uint32_t kModelOpsetImport = BytesTag(8);
inline constexpr std::uint32_t kModelMetadata = BytesTag(14);
inline constexpr std::uint32_t kModelTraining = BytesTag(20);
inline constexpr std::uint32_t kModelFunction = BytesTag(25);

inline constexpr std::uint32_t kTrainingInitialization = BytesTag(1);
inline constexpr std::uint32_t kTrainingAlgorithm = BytesTag(2);
inline constexpr std::uint32_t kTrainingInitialBinding = BytesTag(3);
inline constexpr std::uint32_t kTrainingUpdateBinding = BytesTag(4);

inline constexpr std::uint32_t kOpsetDomain = BytesTag(1);
inline constexpr std::uint32_t kOpsetVersion = VarintTag(2);

inline constexpr std::uint32_t kEntryKey = BytesTag(1);
inline constexpr std::uint32_t kEntryValue = BytesTag(2);

inline constexpr std::uint32_t kGraphNode = BytesTag(1);
inline constexpr std::uint32_t kGraphName = BytesTag(2);
inline constexpr std::uint32_t kGraphInitializer = BytesTag(5);
inline constexpr std::uint32_t kGraphInput = BytesTag(11);
inline constexpr std::uint32_t kGraphOutput = BytesTag(12);
inline constexpr std::uint32_t kGraphValueInfo = BytesTag(13);
inline constexpr std::uint32_t kGraphQuantization = BytesTag(14);
inline constexpr std::uint32_t kGraphSparseInitializer = BytesTag(15);
inline constexpr std::uint32_t kGraphMetadata = BytesTag(16);

inline constexpr std::uint32_t kQuantizationTensor = BytesTag(1);
inline constexpr std::uint32_t kQuantizationParameter = BytesTag(2);

inline constexpr std::uint32_t kFunctionName = BytesTag(1);
inline constexpr std::uint32_t kFunctionInput = BytesTag(4);
inline constexpr std::uint32_t kFunctionOutput = BytesTag(5);
inline constexpr std::uint32_t kFunctionNode = BytesTag(7);
inline constexpr std::uint32_t kFunctionOpsetImport = BytesTag(9);
inline constexpr std::uint32_t kFunctionDomain = BytesTag(10);
inline constexpr std::uint32_t kFunctionAttributeDefault = BytesTag(11);
inline constexpr std::uint32_t kFunctionValueInfo = BytesTag(12);
inline constexpr std::uint32_t kFunctionOverload = BytesTag(13);
inline constexpr std::uint32_t kFunctionMetadata = BytesTag(14);

inline constexpr std::uint32_t kNodeInput = BytesTag(1);
inline constexpr std::uint32_t kNodeOutput = BytesTag(2);
inline constexpr std::uint32_t kNodeName = BytesTag(3);
inline constexpr std::uint32_t kNodeOpType = BytesTag(4);
inline constexpr std::uint32_t kNodeAttribute = BytesTag(5);
inline constexpr std::uint32_t kNodeDoc = BytesTag(6);
inline constexpr std::uint32_t kNodeDomain = BytesTag(7);
inline constexpr std::uint32_t kNodeOverload = BytesTag(8);
inline constexpr std::uint32_t kNodeMetadata = BytesTag(9);
inline constexpr std::uint32_t kNodeDevices = BytesTag(10);

inline constexpr std::uint32_t kAttributeName = BytesTag(1);
inline constexpr std::uint32_t kAttributeFloat = Fixed32Tag(2);
inline constexpr std::uint32_t kAttributeInt = VarintTag(3);
inline constexpr std::uint32_t kAttributeString = BytesTag(4);
inline constexpr std::uint32_t kAttributeTensor = BytesTag(5);
inline constexpr std::uint32_t kAttributeGraph = BytesTag(6);
inline constexpr std::uint32_t kAttributeFloats = Fixed32Tag(7);
inline constexpr std::uint32_t kAttributeInts = VarintTag(8);
inline constexpr std::uint32_t kAttributeStrings = BytesTag(9);
inline constexpr std::uint32_t kAttributeTensors = BytesTag(10);
inline constexpr std::uint32_t kAttributeGraphs = BytesTag(11);
inline constexpr std::uint32_t kAttributeType = BytesTag(14);
inline constexpr std::uint32_t kAttributeKind = VarintTag(20);
inline constexpr std::uint32_t kAttributeReference = BytesTag(21);
inline constexpr std::uint32_t kAttributeSparseTensor = BytesTag(22);
inline constexpr std::uint32_t kAttributeSparseTensors = BytesTag(23);

inline constexpr std::uint32_t kTensorDims = VarintTag(1);
inline constexpr std::uint32_t kTensorElement = VarintTag(2);
inline constexpr std::uint32_t kTensorSegment = BytesTag(3);
inline constexpr std::uint32_t kTensorFloats = Fixed32Tag(4);
inline constexpr std::uint32_t kTensorInt32s = VarintTag(5);
inline constexpr std::uint32_t kTensorStrings = BytesTag(6);
inline constexpr std::uint32_t kTensorInt64s = VarintTag(7);
inline constexpr std::uint32_t kTensorName = BytesTag(8);
inline constexpr std::uint32_t kTensorRaw = BytesTag(9);
inline constexpr std::uint32_t kTensorDoubles = Fixed64Tag(10);
inline constexpr std::uint32_t kTensorUint64s = VarintTag(11);
inline constexpr std::uint32_t kTensorExternalData = BytesTag(13);
inline constexpr std::uint32_t kTensorLocation = VarintTag(14);

inline constexpr std::uint32_t kSparseValues = BytesTag(1);
inline constexpr std::uint32_t kSparseIndices = BytesTag(2);
inline constexpr std::uint32_t kSparseDims = VarintTag(3);

inline constexpr std::uint32_t kValueInfoName = BytesTag(1);
inline constexpr std::uint32_t kValueInfoType = BytesTag(2);
inline constexpr std::uint32_t kValueInfoMetadata = BytesTag(4);

inline constexpr std::uint32_t kTypeTensor = BytesTag(1);
inline constexpr std::uint32_t kTypeSequence = BytesTag(4);
inline constexpr std::uint32_t kTypeMap = BytesTag(5);
inline constexpr std::uint32_t kTypeDenotation = BytesTag(6);
inline constexpr std::uint32_t kTypeOpaque = BytesTag(7);
inline constexpr std::uint32_t kTypeSparse = BytesTag(8);
inline constexpr std::uint32_t kTypeOptional = BytesTag(9);

inline constexpr std::uint32_t kTensorTypeElement = VarintTag(1);
inline constexpr std::uint32_t kTensorTypeShape = BytesTag(2);

inline constexpr std::uint32_t kContainerItem = BytesTag(1);

inline constexpr std::uint32_t kMapKey = VarintTag(1);
inline constexpr std::uint32_t kMapValue = BytesTag(2);

inline constexpr std::uint32_t kOpaqueDomain = BytesTag(1);
inline constexpr std::uint32_t kOpaqueName = BytesTag(2);

inline constexpr std::uint32_t kShapeDim = BytesTag(1);

inline constexpr std::uint32_t kDimSize = VarintTag(1);
inline constexpr std::uint32_t kDimName = BytesTag(2);

}  // namespace bbc::core::tags
