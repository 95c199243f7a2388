#include "config/config.h"

const char *setting_text(const Setting *setting)
{
    return setting->flags.count ? join(masked_words(setting->words), " ") : masked(setting->value);
}

const char *setting_origin(const Setting *setting)
{
    return setting->file ? format("%s:%d", setting->file->path, setting->line)
                         : key_variable(setting->key);
}
