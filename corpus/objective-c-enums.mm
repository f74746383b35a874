ASSUME_NONNULL_BEGIN

typedef NS_ENUM(NSInteger, Tide) {
    TideLow = 0,
    TideHigh API_AVAILABLE(macos(13)),
};

@protocol Moored, Anchored;

@interface Boat (Rowing) <Moored>
@property(nonatomic) int oars;
+ (instancetype)boat;
@end

static int knots = 3;
