WELL_DEPRECATED("use draw")
int haul(int buckets);

WELL_BEGIN_IGNORE_DEPRECATED
int draw(int buckets);

UPROPERTY(EditAnywhere)
extern int depth;

BOOL
WINAPI
IsDry(void);
