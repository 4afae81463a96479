#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace bbc {

// Maps a C++ type to a node of the lattice. Specialise it for your own types:
//   template <> struct bbc::Storage<Q4Tensor> { static constexpr auto kType = "tensor.q4"; };
template <typename T>
struct Storage;

// Maps the element of a span or vector to the node of its tensors. Specialise it for your own
// elements, such as a half float.
template <typename T>
struct TensorStorage;

// Stands for a tensor whose element type is chosen at run time.
struct AnyTensor {};

// clang-format off
template <> struct TensorStorage<float> { static constexpr auto kType = "tensor.f32"; };
template <> struct TensorStorage<double> { static constexpr auto kType = "tensor.f64"; };
template <> struct TensorStorage<bool> { static constexpr auto kType = "tensor.bool"; };
template <> struct TensorStorage<std::int8_t> { static constexpr auto kType = "tensor.i8"; };
template <> struct TensorStorage<std::int16_t> { static constexpr auto kType = "tensor.i16"; };
template <> struct TensorStorage<std::int32_t> { static constexpr auto kType = "tensor.i32"; };
template <> struct TensorStorage<std::int64_t> { static constexpr auto kType = "tensor.i64"; };
template <> struct TensorStorage<std::uint8_t> { static constexpr auto kType = "tensor.u8"; };
template <> struct TensorStorage<std::uint16_t> { static constexpr auto kType = "tensor.u16"; };
template <> struct TensorStorage<std::uint32_t> { static constexpr auto kType = "tensor.u32"; };
template <> struct TensorStorage<std::uint64_t> { static constexpr auto kType = "tensor.u64"; };
template <> struct TensorStorage<std::byte> { static constexpr auto kType = "bytes"; };

template <> struct Storage<float> { static constexpr auto kType = "scalar.f32"; };
template <> struct Storage<double> { static constexpr auto kType = "scalar.f64"; };
template <> struct Storage<std::uint8_t> { static constexpr auto kType = "scalar.u8"; };
template <> struct Storage<std::int32_t> { static constexpr auto kType = "scalar.i32"; };
template <> struct Storage<std::uint64_t> { static constexpr auto kType = "scalar.u64"; };
template <> struct Storage<AnyTensor> { static constexpr auto kType = "tensor"; };
// clang-format on

template <typename T, std::size_t kExtent>
struct Storage<std::span<T, kExtent>> : TensorStorage<std::remove_cv_t<T>> {};
template <typename T, typename Allocator>
struct Storage<std::vector<T, Allocator>> : TensorStorage<T> {};

// A storage port of a component, and the lattice node that it holds.
struct Port {
  std::string_view name;
  std::string_view type;
};

template <typename T>
constexpr Port PortOf(std::string_view name) {
  return {.name = name, .type = Storage<std::remove_cvref_t<T>>::kType};
}

}  // namespace bbc
