#pragma once
// State that stays one per process however many shared objects include these headers.
//
// An inline variable is not enough: hidden visibility, RTLD_LOCAL, or an executable that exports
// nothing each give a module its own. So every translation unit carries an ELF note that points to
// a slot, and modules find the common directory by walking the loader's list, which no linker
// option hides. The note gives the slot's distance from the ELF header, and not from itself,
// because patchelf moves notes.
#include <runsheet/posix/fork_lock.hpp>
#include <runsheet/posix/undisturbed.hpp>
#include <runsheet/schema/concat.hpp>
#include <runsheet/schema/if_used.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <string>
#include <string_view>

#ifndef __CUDA_ARCH__
asm(".pushsection .bss\n"
    ".balign 8\n"
    "1: .zero 8\n"
    ".popsection\n"
    ".pushsection .note.runsheet, \"a\", %note\n"
    ".balign 4\n"
    ".long 12, 8, 1\n"
    ".asciz \"runsheet/v2\"\n"
    ".hidden __ehdr_start\n"
    ".long 1b - ., __ehdr_start - . + 4\n"
    ".popsection");
#endif

namespace runsheet::detail {

/// Calls `visit(name, type, contents)` for each ELF note of a loaded module.
template <class Visitor>
void for_each_note(dl_phdr_info const& module, Visitor&& visit) {
    for (std::size_t i = 0; i < module.dlpi_phnum; ++i) {
        auto const& segment = module.dlpi_phdr[i];
        if (segment.p_type != PT_NOTE) continue;
        std::size_t const step = segment.p_align == 8 ? 8 : 4;
        auto const padded = [&](std::size_t size) { return (size + step - 1) / step * step; };
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        auto const* const notes = reinterpret_cast<char const*>(module.dlpi_addr + segment.p_vaddr);
        ElfW(Nhdr) header{};
        for (std::size_t at = 0; at + sizeof header <= segment.p_memsz;) {
            std::memcpy(&header, notes + at, sizeof header);
            std::size_t const contents = padded(at + sizeof header + header.n_namesz);
            if (contents + header.n_descsz > segment.p_memsz) break;
            std::string_view const name{notes + at + sizeof header, header.n_namesz};
            visit(name.substr(0, name.find('\0')), header.n_type,
                  std::string_view{notes + contents, header.n_descsz});
            at = padded(contents + header.n_descsz);
        }
    }
}

/// Calls `visit(module)` for the program and each loaded library. `visit` must not throw.
template <class Visitor>
void for_each_module(Visitor visit) {
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* visitor) {
            (*static_cast<Visitor*>(visitor))(*module);
            return 0;
        },
        &visit);
}

/// Only pointers and a mutex, so that modules built with different string ABIs agree on it.
struct shared_directory {
    struct entry {
        char const* name;
        void* object;
        entry* next;
    };
    plain_mutex mutex;
    entry* first = nullptr;
};

/// Calls `visit(slot, common)` for the slot of each translation unit.
[[gnu::noinline, gnu::cold]] inline void
for_each_slot(shared_directory*& common, void (*visit)(shared_directory**, shared_directory*&)) {
    for_each_module([&](dl_phdr_info const& module) {
        for_each_note(module, [&](std::string_view name, unsigned, std::string_view contents) {
            if (name != "runsheet/v2") return;
            struct {
                std::int32_t slot, header;
            } offsets{};
            contents.copy(reinterpret_cast<char*>(&offsets), sizeof offsets);
            auto const* first = module.dlpi_phdr;
            while (first->p_type != PT_LOAD) ++first;
            auto const header =
                static_cast<std::intptr_t>(module.dlpi_addr + first->p_vaddr - first->p_offset);
            auto const address = header + offsets.slot - offsets.header;
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            visit(reinterpret_cast<shared_directory**>(address), common);
        });
    });
}

template <class = if_used>
inline shared_directory& find_shared_directory() {
    shared_directory* common = nullptr;
    for_each_slot(common, [](shared_directory** slot, shared_directory*& found) {
        if (found == nullptr) found = __atomic_load_n(slot, __ATOMIC_SEQ_CST);
    });
    shared_directory* const fresh = common == nullptr ? common = new shared_directory : nullptr;
    // Threads that race here all adopt whichever directory reaches the first slot.
    for_each_slot(common, [](shared_directory** slot, shared_directory*& chosen) {
        shared_directory* held = nullptr;
        if (!__atomic_compare_exchange_n(slot, &held, chosen, false, __ATOMIC_SEQ_CST,
                                         __ATOMIC_SEQ_CST))
            chosen = held;
    });
    if (common != fresh) delete fresh;
    return *common;
}

/// Shared objects hold pointers into the modules that use them, so those must outlive dlclose.
inline void keep_loaded(void const* address) {
    Dl_info module{};
    if (dladdr(address, &module) != 0 && module.dli_fname != nullptr) {
        dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

/// The process's one object of this name and size, which `make` gives on first use, and which is
/// never destroyed. An empty name gives a new one. It is then also stored in `*found`.
[[gnu::noinline, gnu::cold, gnu::visibility("hidden")]] inline void*
find_or_make_shared(void** found, std::string (*name_of)(), std::size_t size, void* (*make)()) {
    caller_undisturbed const quietly;
    changing_shared_state const busy;
    static char const in_this_module = 0;
    keep_loaded(&in_this_module);
    locked const no_fork{forks};
    if (void* const known = __atomic_load_n(found, __ATOMIC_ACQUIRE)) return known;
    std::string key = name_of();
    bool const is_shared = !key.empty();
    append(key, {"/", size});
    shared_directory& directory = find_shared_directory();
    locked const lock{directory.mutex};
    auto* entry = is_shared ? directory.first : nullptr;
    while (entry != nullptr && key != entry->name) entry = entry->next;
    if (entry == nullptr) {
        void* const object = make();
        entry = new shared_directory::entry{strdup(key.c_str()), object, directory.first};
        directory.first = entry;
    }
    __atomic_store_n(found, entry->object, __ATOMIC_RELEASE);
    return entry->object;
}

template <class T>
[[gnu::visibility("hidden")]] void* make_shared_object() {
    auto* const object = new T{};
    if constexpr (prepares_for_forks<T>) forks.watch(*object);
    return object;
}

/// The process's one `T`, which names itself with a static `shared_name()`. Its constructor must
/// not ask for another. Hidden, so that each module that asks keeps itself loaded.
template <class T>
[[gnu::visibility("hidden")]] T& process_wide() {
    static void* found = nullptr; // Has no guard, which a fork could copy while held.
    void* known = __atomic_load_n(&found, __ATOMIC_ACQUIRE);
    if (known == nullptr)
        known = find_or_make_shared(&found, T::shared_name, sizeof(T), make_shared_object<T>);
    return *static_cast<T*>(known);
}

} // namespace runsheet::detail
