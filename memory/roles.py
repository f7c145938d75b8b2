_READ = ["view_usermemory", "view_pastvalue", "view_memorysummary", "view_memorycandidate"]
_EDIT = ["change_usermemory", "mask_usermemory", "delete_usermemory", "delete_memorysummary"]

GRANTS = {
    "support": [*_READ, *_EDIT, "change_memorycandidate"],
    "supervisor": ["unmask_usermemory", "view_categorypolicy"],
    "compliance": [*_READ, *_EDIT, "unmask_usermemory", "view_categorypolicy", "change_categorypolicy"],
}
