// Intrusive reference counting: one word per pointer, and an exact test for sole ownership.
#pragma once

#include <cstddef>
#include <utility>

namespace rillflow {

class RefCounted {
 public:
  RefCounted() = default;
  RefCounted(const RefCounted&) = delete;
  RefCounted& operator=(const RefCounted&) = delete;

  void AddReference() const { __atomic_fetch_add(&count_, 1, __ATOMIC_RELAXED); }
  void DropReference() const {
    if (HasOneReference() || __atomic_sub_fetch(&count_, 1, __ATOMIC_ACQ_REL) == 0) {
      const_cast<RefCounted*>(this)->Destroy();
    }
  }
  bool HasOneReference() const { return __atomic_load_n(&count_, __ATOMIC_ACQUIRE) == 1; }

 protected:
  virtual ~RefCounted();
  virtual void Destroy();

 private:
  mutable int count_ = 1;
};

template <typename T>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(const Ref& other) : Ref(Share(other.object_)) {}
  Ref(Ref&& other) noexcept : object_(other.release()) {}
  template <typename U>
    requires requires(T* base, U* derived) { base = derived; }
  Ref(Ref<U> other) : object_(other.release()) {}
  ~Ref() {
    if (object_) object_->DropReference();
  }
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }

  // Takes over the reference that a new object starts with.
  static Ref Adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  static Ref Share(T* object) {
    if (object) object->AddReference();
    return Adopt(object);
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  T* release() { return std::exchange(object_, nullptr); }
  friend bool operator==(const Ref& a, const Ref& b) { return a.object_ == b.object_; }

 private:
  T* object_ = nullptr;
};

template <typename T, typename... Args>
Ref<T> MakeRef(Args&&... args) {
  return Ref<T>::Adopt(new T(std::forward<Args>(args)...));
}

}  // namespace rillflow
