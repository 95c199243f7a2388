#include "config/setting.h"

const char *setting_origin(const Setting *setting)
{
    return setting->file ? CONCAT(setting->file->path, ":", decimal((unsigned)setting->line))
                         : key_variable(setting->key);
}
